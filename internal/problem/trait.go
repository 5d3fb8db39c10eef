package problem

// Trait is a fact about a problem that may bear on its severity. Traits combine as bits.
type Trait uint32

// The traits.
const (
	Incomplete      Trait = 1 << iota // something is missing that an overlay or other values could supply
	Refused                           // kustomize refuses it, and no change that the build lacks is the cause
	FineInPatch                       // it is wrong only in a whole object
	Placeholder                       // the value is marked as one to fill in
	Capitals                          // the value has a word such as PROJECT_ID
	ForeignMetadata                   // a kind with no schema has an unknown key in its metadata
	Unsubstituted                     // the value holds a variable
	Substituted                       // the value was a variable in the source
	NeedsQuotes                       // the value is no string only because it has no quotes
	InTemplate                        // the file has a template that keeps it from being checked
	NotYAML                           // the text cannot be read
	Unread                            // some text was not checked because of it, so it cannot be turned off
	WhenDeployed                      // it is wrong only for the way that a deployer applies it
	OtherCluster                      // the object that it conflicts with may be in another cluster
	FromValues                        // a chart's values had a part in it
	ChosenAPI                         // a chart asks Helm whether the API version is served
	MayBeNew                          // it is refused only as an update, and the cluster may not have the object
	InRemoteChart                     // no value of the user's is known to cause it
)

// Has reports whether the problem has any of the traits.
func (p *Problem) Has(traits Trait) bool { return p.Traits&traits != 0 }
