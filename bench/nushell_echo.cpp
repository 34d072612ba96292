// A Nushell plugin whose one command, `plugin-echo`, gives back the bytes of its input undecoded.
// Its time is so the cost of the protocol itself: Nushell's encoding and decoding, and the pipes.

#include <unistd.h>

#include <cstdint>
#include <cstdio>

#include <msgpack/null_visitor.hpp>
#include <msgpack/unpack.hpp>

#include "protocol/codec.hpp"

namespace {

using namespace fusile::nu;
using namespace std::string_view_literals;

constexpr std::size_t piece_bytes = 1 << 16;

struct no_buffer_hook {
  void operator()(char* /*buffer*/) const {}
};

/// Finds where each message ends.
class skipper : private no_buffer_hook,
                public msgpack::parser<skipper, no_buffer_hook>,
                public msgpack::null_visitor {
 public:
  skipper() : parser(static_cast<no_buffer_hook&>(*this)) {}
  skipper& visitor() { return *this; }

  /// The parser calls this when it is reset for the next message.
  void init() {}
};

item signatures() {
  const item signature = item::map{{"name", "plugin-echo"},
                                   {"description", "Give back the input."},
                                   {"extra_description", ""},
                                   {"search_terms", item::list()},
                                   {"required_positional", item::list()},
                                   {"optional_positional", item::list()},
                                   {"rest_positional", {}},
                                   {"named", item::list()},
                                   {"input_output_types", item::list(1, pair_of("Any", "Any"))},
                                   {"allow_variants_without_examples", true},
                                   {"is_filter", false},
                                   {"creates_scope", false},
                                   {"allows_unknown_args", false},
                                   {"complete", {}},
                                   {"category", "Debug"}};
  return item::list(1, item::map{{"sig", signature}, {"examples", item::list()}});
}

bool answer_small(const item& message) {
  const auto send = [](const item& reply) { write_messages(STDOUT_FILENO, {&reply, 1}); };
  if (message.tag() == "Hello") {
    send(tagged("Hello", item::map{{"protocol", "nu-plugin"},
                                   {"version", message.payload()["version"]},
                                   {"features", item::list()}}));
  } else if (message.tag() == "Call") {
    const bool wants_signatures = message.payload().at(1).tag() == "Signature";
    send(tagged("CallResponse",
                pair_of(message.payload().at(0),
                        wants_signatures ? tagged("Signature", signatures())
                                         : tagged("Metadata", tagged("version", "0")))));
  }
  return message.tag() != "Goodbye";
}

/// A call to run is `{Call: [id, {Run: {..., input: DATA}}]}`, and its answer
/// `{CallResponse: [id, {PipelineData: DATA}]}`.
bool answer(std::string_view message) {
  constexpr auto call =
      "\x81\xa4"
      "Call\x92"sv;
  constexpr auto input = "\xa5input"sv;
  const std::size_t end_of_id = message.substr(0, 32).find("\x81\xa3Run");
  bool goes_on = true;
  if (!message.starts_with(call) || end_of_id == std::string_view::npos) {
    read_messages(message, [&](const item& decoded) { return goes_on = answer_small(decoded); });
    return goes_on;
  }
  for (const std::string_view part :
       {"\x81\xac"
        "CallResponse\x92"sv,
        message.substr(call.size(), end_of_id - call.size()), "\x81\xacPipelineData"sv,
        message.substr(message.find(input) + input.size())}) {
    write_bytes(STDOUT_FILENO, part);
  }
  return true;
}

}  // namespace

int main() try {
  write_bytes(STDOUT_FILENO, "\x07msgpack");
  skipper input;
  std::string unanswered;
  while (true) {
    input.reserve_buffer(piece_bytes);
    const ssize_t count = read(STDIN_FILENO, input.buffer(), piece_bytes);
    if (count <= 0) return 0;
    unanswered.append(input.buffer(), count);
    input.buffer_consumed(count);
    while (input.next()) {
      const std::size_t length = unanswered.size() - input.nonparsed_size();
      if (!answer(std::string_view(unanswered).substr(0, length))) return 0;
      unanswered.erase(0, length);
      input.reset();
    }
  }
} catch (const std::exception& failure) {
  std::fprintf(stderr, "nu_plugin_echo: %s\n", failure.what());
  return 1;
}
