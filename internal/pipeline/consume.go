package pipeline

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/memory"
	"yamlsplit/internal/problem"
)

// This file takes the workers' batches in order, and does what they left undone.

func (c *consumer[T]) consumeAll() error {
	for b := range inOrder(c.Workers, c.jobs) {
		for b != nil {
			rest, err := c.consumeWithRest(b)
			if err != nil {
				return err
			}
			b = nil
			if len(rest) > 0 {
				b = c.parseBatch(rest)
			}
		}
	}
	return nil
}

// consumeWithRest consumes a batch and any document that it has begun. It returns those after that.
func (c *consumer[T]) consumeWithRest(b *batch[T]) (rest []document.Input, err error) {
	rest, list, done, isArray := b.rest, b.list, b.done, b.isArray
	err = c.consumeBatch(b)
	c.recycle(b)
	switch {
	case err != nil, len(rest) == 0:
		return nil, err
	case list != nil:
		return rest[1:], c.consumeList(list, rest[0])
	case isArray:
		return rest[1:], c.consumeArray(rest[0])
	case done > 0:
		return rest[1:], c.consumeWhole(rest[0], done)
	}
	return rest, nil
}

func (c *consumer[T]) consumeBatch(b *batch[T]) error {
	if b.warning != nil {
		c.Warn(b.warning)
	}
	for i := range b.results {
		if err := c.consume(&b.results[i]); err != nil {
			return err
		}
	}
	c.Progress(c.documents)
	return c.flush()
}

// consumeList has the workers share a List's runs. If one cannot be read alone, it reads the List whole.
func (c *consumer[T]) consumeList(list *document.List, in document.Input) error {
	defer memory.CollectSooner(len(in.Text))()
	done, needsRest := 0, false
	for b := range inOrder(c.Workers, c.runs(list)) {
		needsRest = b.needsRest
		if needsRest {
			break
		}
		done += len(b.results)
		if err := c.consumeBatch(b); err != nil {
			return err
		}
		c.recycle(b)
	}
	if needsRest {
		return c.consumeWhole(in, done)
	}
	return nil
}

// consumeWhole works on a List's items here, a batch at a time, passing over those that are done.
func (c *consumer[T]) consumeWhole(in document.Input, done int) error {
	parser := c.borrowParser()
	defer c.returnParser(parser)
	b := c.newBatch()
	doc, prob := parser.Parse(in)
	for o := range c.objects(b, doc, prob, nil) {
		switch {
		case done > 0 && !o.InList: // a Unicode line break hid a key among the items
			return c.fail(problem.New(o.Root.Place(), "this document's items were taken for a List's, and are not",
				"read it with --keep-lists"))
		case done > 0:
			done--
		default:
			c.add(b, o)
		}
		if err := c.consumeIfFull(b); err != nil {
			return err
		}
	}
	return c.consumeBatch(b)
}

// consumeArray works on an array's items here, a batch at a time.
func (c *consumer[T]) consumeArray(in document.Input) error {
	parser := c.borrowParser()
	defer c.returnParser(parser)
	b := c.newBatch()
	defer c.recycle(b)
	for doc, prob := range parser.ParseArray(in) {
		for o := range c.objects(b, doc, prob, nil) {
			c.add(b, o)
			if err := c.consumeIfFull(b); err != nil {
				return err
			}
		}
	}
	return c.consumeBatch(b)
}

func (c *consumer[T]) consumeIfFull(b *batch[T]) error {
	if !b.isFull() {
		return nil
	}
	defer b.empty()
	return c.consumeBatch(b)
}
