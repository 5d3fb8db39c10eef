package terraform

import (
	"fmt"
	"sync/atomic"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

const (
	// maxObjectSize is the largest request that an API server reads.
	maxObjectSize = 3 << 20

	// maxInputSize bounds the text that InMemory holds.
	maxInputSize = 256 << 20

	// The result is sorted, so it is held in memory. It may be freeGrowth times
	// as large as the input, and maxExcess more. Only aliases come near that.
	freeGrowth = 10
	maxExcess  = 32 << 20
)

func tooLarge(o *kube.Object) *problem.Problem {
	return o.Root.Problem(
		fmt.Sprintf("%s is over %d MiB as JSON, which no API server takes", o.Key(), maxObjectSize>>20),
		"divide it into several objects")
}

func inputTooLarge(name string) *problem.Problem {
	p := problem.New(problem.Place{File: name, Line: 1, Column: 1}, "the input is over "+problem.Size(maxInputSize),
		"Terraform cannot plan that much: divide the input among several configurations")
	p.Rule = problem.TooLarge
	return p
}

// budget bounds the text that a run holds. It is safe for concurrent use.
type budget struct{ excess atomic.Int64 }

func (b *budget) spend(o *kube.Object, size int) {
	b.excess.Add(int64(max(0, size-freeGrowth*(o.To-o.From))))
}

func (b *budget) isSpent() bool { return b.excess.Load() > maxExcess }

// fault names no object, because which one spends the last of the budget depends on the workers.
func (b *budget) fault(in *pipeline.Options) *problem.Problem {
	p := problem.New(problem.Place{File: in.Sources[0].Name, Line: 1, Column: 1},
		fmt.Sprintf("aliases and defaults make the input over %d times as large, and %d MiB more",
			freeGrowth, maxExcess>>20),
		"Terraform cannot plan that much: divide the input among several configurations")
	p.Rule = problem.TooLarge
	return p
}
