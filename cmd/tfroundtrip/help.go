package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addGroup adds commands that --help lists under one heading, in this order.
func addGroup(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading + ":"})
	for _, cmd := range commands {
		cmd.GroupID = heading
		root.AddCommand(cmd)
	}
}

// flagGroup is a heading in a command's --help, with the names of the flags below it.
type flagGroup struct {
	heading string
	names   []string
}

// groupFlags makes a command's --help list its flags by job. Flags that no group names come last.
func groupFlags(cmd *cobra.Command, groups ...flagGroup) {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		var text strings.Builder
		fmt.Fprintf(&text, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		others := flagGroup{heading: "Other flags"}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !slices.ContainsFunc(groups, func(g flagGroup) bool { return slices.Contains(g.names, flag.Name) }) {
				others.names = append(others.names, flag.Name)
			}
		})
		for _, group := range append(slices.Clip(groups), others) {
			flags := &pflag.FlagSet{}
			for _, name := range group.names {
				flags.AddFlag(cmd.Flags().Lookup(name))
			}
			fmt.Fprintf(&text, "\n%s:\n%s", group.heading, flags.FlagUsages())
		}
		_, err := fmt.Fprint(cmd.OutOrStderr(), text.String())
		return err
	})
}
