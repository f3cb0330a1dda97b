package main

import "github.com/spf13/cobra"

func (s *settings) registerRehearse(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&s.options.Rehearse, "rehearse", false, "find out what applying each drift would send, without sending it")
	flags.BoolVar(&s.options.AllowStateOnly, "allow-state-only", false, "rehearse, and make a drift that changes only the state a warning")
}
