package provider

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

// described is the resource faulty_described. It passes an HTTP reply through the code
// that the models of crashes use, so that only a changed reply makes it crash.
type described struct{}

type description struct {
	Status       *string
	Cluster      *struct{ Endpoint *string }
	Certificates []*string
}

func (described) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "faulty_described"
}

func (described) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"name": schema.StringAttribute{Required: true, PlanModifiers: replaces}}
}

func (described) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("name"), req, resp)
}

func (described) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var name string
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("name"), &name)...)
	d, err := describe(ctx, name)
	for err == nil && d.Status != nil && *d.Status != "READY" {
		d, err = describe(ctx, name)
	}
	if err == nil && d.Cluster == nil {
		err = errors.New("the reply describes no cluster")
	}
	if !failed(&resp.Diagnostics, err) {
		readEndpoint(createReply{endpoint: d.Cluster.Endpoint})
		expandItems(d.Certificates)
	}
}

func describe(ctx context.Context, name string) (d description, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, os.Getenv("FAULTY_URL")+"/described/"+name, nil)
	if err != nil {
		return d, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return d, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return d, errors.New(response.Status)
	}
	return d, json.NewDecoder(response.Body).Decode(&d)
}

func (described) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (described) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}
func (described) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
