# The text of each object, with var.values in its placeholders.

locals {
  # `plain` is already text if decoding it would change a string.
  texts = {
    for key, entry in local.entries : key => try(tostring(entry.plain), jsonencode(module.input.plain[key]))
  }

  placeholders = formatlist("$${%s}", keys(var.values))
  # The values of Secrets that hold a placeholder, decoded.
  secret_texts = {
    for key, data in module.input.secret_data : key => {
      for name, value in data : name => base64decode(value)
      if anytrue([for placeholder in local.placeholders : try(strcontains(base64decode(value), placeholder), false)])
    }
  }

  # Terraform has no functions of one's own, so all the JSON that may hold a placeholder is filled in one place.
  templates = {
    texts     = local.texts
    immutable = module.input.immutable
    secrets = merge([
      for key, texts in local.secret_texts : { for name, text in texts : "${key} ${name}" => jsonencode(text) }
    ]...)
  }
  escaped_values = { for name, value in var.values : name => regex("^\"(.*)\"$", jsonencode(value))[0] }

  # Cutting at each "${" fills in one pass, so a value that looks like a placeholder stays as it is.
  filled = {
    for part, templates in local.templates : part => {
      for key, template in templates : key => join("", [
        for i, piece in split("$${", template) : i == 0 ? piece : (
          contains(keys(var.values), split("}", piece)[0])
          ? "${local.escaped_values[split("}", piece)[0]]}${trimprefix(piece, "${split("}", piece)[0]}}")}"
          : "$${${piece}"
        )
      ])
    }
  }

  secret_data = {
    for key, data in module.input.secret_data : key => merge(data, {
      for name in keys(local.secret_texts[key]) :
      name => base64encode(jsondecode(local.filled.secrets["${key} ${name}"]))
    })
  }

  bodies = merge(local.filled.texts, {
    for key, data in local.secret_data :
    key => jsonencode(merge(jsondecode(local.filled.texts[key]), { data = data }))
    if length(local.secret_texts[key]) > 0 || contains(keys(var.keep_secrets), key)
  })

  immutable_digests = merge(
    {
      for key, text in local.filled.immutable : key => sha256(lookup({
        # The apply that goes back to client-side would not remove the key that made it large.
        "ConfigMap" = "${text} ${local.server_side[key]}"
        # Only a change that the guard of its claims can see.
        "StatefulSet.apps" = module.input.immutable[key]
      }, local.kinds[key], text))
    },
    {
      for key, data in local.secret_data : key => sensitive(sha256(jsonencode([
        try(module.input.plain[key].type, "Opaque"),
        try(module.input.plain[key].immutable, false) ? jsonencode(data) : "",
      ])))
    },
  )
}
