package syntax

// Tag is what an explicit tag asks of a scalar.
type Tag uint8

// The tags.
const (
	NoTag Tag = iota
	StrTag
	NullTag
	BoolTag
	IntTag
	FloatTag
	BinaryTag
	MergeTag
)

// tags are the ones that can be dropped from JSON with no loss of meaning.
var tags = map[string]Tag{
	"!!str": StrTag, "!!null": NullTag, "!!bool": BoolTag, "!!int": IntTag, "!!float": FloatTag,
	"!!binary": BinaryTag, "!!merge": MergeTag, "!!timestamp": StrTag,
	"!!map": StrTag, "!!seq": StrTag, "!!set": StrTag, "!!omap": StrTag, "!!pairs": StrTag,
}
