# Turns the result record of a wait that did not pass into workflow commands. GitHub shows ten
# errors of a step: one is for the outcome, and the rest for the worst objects.

# The record holds marks such as ##[ escaped, and jq has decoded them.
def inert: gsub("(?<mark>##[A-Za-z]*)\\["; "\(.mark)\\[");
def data: inert | gsub("%"; "%25") | gsub("\r"; "%0D") | gsub("\n"; "%0A") | gsub("[[:cntrl:]]"; " ");
def property: data | gsub(":"; "%3A") | gsub(","; "%2C");
def annotation($title; $message): "::error title=\($title | property)::\($message | data)";

def title: "\(.kind) \([.context, .namespace, .name | values] | join("/")) is \(.state)";
def detail: [.message, (.causes[]? | "\(.reason): \(.message)") | values] | join("\n");

select(.outcome != "ready")
| annotation("ksettle: \(.outcome)"; .message // .outcome),
  ([.objects[]? | select(.state != "ready")]
   | sort_by(.state != "failed", .state != "degraded")[:9][]
   | annotation(title; detail))
