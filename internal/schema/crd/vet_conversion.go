package crd

import (
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

func (v *vetter) conversion(n document.Node) {
	if n.IsNull() || !v.need(n, "strategy") {
		return
	}
	strategy, webhook := n.Get("strategy"), n.Get("webhook")
	v.choose(strategy, "None", "Webhook")
	reviews := webhook.Get("conversionReviewVersions")
	if strategy.Is("None") && (!webhook.Get("clientConfig").IsNull() || reviews.Len() > 0) {
		v.conflict(webhook, `"webhook" needs the strategy Webhook`, "change the strategy, or delete the webhook")
	}
	if strategy.Is("Webhook") && v.need(n, "webhook") && v.need(webhook, "clientConfig", "conversionReviewVersions") {
		v.client(webhook.Get("clientConfig"))
		v.reviewVersions(reviews)
	}
}

func (v *vetter) reviewVersions(reviews document.Node) {
	for item := range reviews.Items() {
		v.label(item, "version")
	}
	names := texts(reviews)
	slices.Sort(names)
	if !slices.Contains(names, "v1") && !slices.Contains(names, "v1beta1") || len(slices.Compact(names)) < len(names) {
		v.conflict(reviews, "the versions must include v1 or v1beta1, and none twice", "write [v1]")
	}
}

func (v *vetter) client(config document.Node) {
	address, service := config.Get("url"), config.Get("service")
	switch {
	case address.IsNull() == service.IsNull():
		v.conflict(config, `"clientConfig" needs exactly one of "url" and "service"`, "give one of them")
	case service.IsNull():
		if !schema.IsWebhookURL(address.Text()) {
			v.fail(address, "a webhook's URL must be https, with a host and no user, query or fragment",
				"write it like https://example.org/convert")
		}
	default:
		v.need(service, "name", "namespace")
		if port := service.Get("port"); !port.IsNull() && (number(port) < 1 || number(port) > 65535) {
			v.fail(port, `"port" must be from 1 to 65535`, "use the Service's port")
		}
		if path := service.Get("path"); !schema.IsWebhookPath(path.Text()) {
			v.fail(path, path.Shown()+" is not a valid path for a webhook", "write it like /convert, in lower case")
		}
	}
}
