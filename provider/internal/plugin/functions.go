package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"yamlsplit/terraform-provider-yamlsplit/internal/stream"
)

var textParameter = []function.Parameter{function.StringParameter{Name: "text", Description: "Multi-document YAML."}}

type decodeFunction struct{}

func (decodeFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "decode"
}

func (decodeFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Decode every document of a YAML stream, in order.", Parameters: textParameter,
		Return: function.DynamicReturn{},
	}
}

func (decodeFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var text string
	resp.Error = req.Arguments.Get(ctx, &text)
	if resp.Error != nil {
		return
	}
	var documents any
	array, err := stream.Decode(text)
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(array))
		decoder.UseNumber()
		err = decoder.Decode(&documents)
	}
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, describe(err))
		return
	}
	value, _ := toTerraform(documents)
	resp.Error = resp.Result.Set(ctx, types.DynamicValue(value))
}

// toTerraform gives decoded JSON the types that jsondecode would.
func toTerraform(decoded any) (attr.Value, attr.Type) {
	switch decoded := decoded.(type) {
	case map[string]any:
		values, valueTypes := map[string]attr.Value{}, map[string]attr.Type{}
		for name, field := range decoded {
			values[name], valueTypes[name] = toTerraform(field)
		}
		return types.ObjectValueMust(valueTypes, values), types.ObjectType{AttrTypes: valueTypes}
	case []any:
		values, valueTypes := make([]attr.Value, len(decoded)), make([]attr.Type, len(decoded))
		for i, item := range decoded {
			values[i], valueTypes[i] = toTerraform(item)
		}
		return types.TupleValueMust(valueTypes, values), types.TupleType{ElemTypes: valueTypes}
	case json.Number:
		const terraformsPrecision = 512
		number, _, _ := big.ParseFloat(decoded.String(), 10, terraformsPrecision, big.ToNearestEven) // it is JSON's
		return types.NumberValue(number), types.NumberType
	case string:
		return types.StringValue(decoded), types.StringType
	case bool:
		return types.BoolValue(decoded), types.BoolType
	}
	return types.DynamicNull(), types.DynamicType
}

type splitFunction struct{}

func (splitFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "split"
}

func (splitFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Split a YAML stream into a map from key to the document's own text.", Parameters: textParameter,
		Return: function.MapReturn{ElementType: types.StringType},
	}
}

func (splitFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var text string
	resp.Error = req.Arguments.Get(ctx, &text)
	if resp.Error != nil {
		return
	}
	documents, err := stream.Split(text)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, describe(err))
		return
	}
	resp.Error = resp.Result.Set(ctx, documents)
}
