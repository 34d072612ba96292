#include "plugin.hpp"

#include <charconv>
#include <cstdlib>

#include "command.hpp"
#include "commands/files.hpp"
#include "commands/operators.hpp"
#include "protocol/codec.hpp"
#include "protocol/workers.hpp"

namespace fusile::nu {
namespace {

/// A call may wait for a stream that other calls feed, so each open call needs its own thread.
constexpr std::size_t max_concurrent_calls = 1024;

/// Earlier versions send ranges and other values in another form.
constexpr const char* oldest_nushell = "0.114.0";

std::pair<int, int> major_and_minor(std::string_view version) {
  std::pair<int, int> numbers;
  const char* const end = std::to_address(version.end());
  const char* const point =
      std::from_chars(std::to_address(version.begin()), end, numbers.first).ptr;
  if (point != end) std::from_chars(point + 1, end, numbers.second);
  return numbers;
}

item pipeline_response(item data) { return tagged("PipelineData", std::move(data)); }

/// Where to report an error that names no place of its own.
span head_of(const item& request) {
  if (const item* run = request.find("Run")) return (*run)["call"]["head"].as<span>();
  if (const item* operation = request.find("CustomValueOp")) {
    return operation->at(0)["span"].as<span>();
  }
  return {};
}

class plugin {
 public:
  explicit plugin(int output) : shell_(output) {}
  plugin(const plugin&) = delete;
  plugin& operator=(const plugin&) = delete;

  /// A kernel cannot be stopped, and might run for hours after the shell has gone.
  ~plugin() {
    shell_.end_input();
    if (calls_.finish_within(std::chrono::seconds(1))) return;
    file_writers().lock();
    std::_Exit(std::uncaught_exceptions() > 0 ? EXIT_FAILURE : EXIT_SUCCESS);
  }

  /// Runs on the reading thread. Returns whether to go on.
  bool receive(item message) {
    const std::string& kind = message.tag();
    if (kind == "Goodbye") return false;
    const item& content = message.payload();
    if (kind == "Hello") {
      greet(content);
    } else if (kind == "Call") {
      accept(std::make_shared<const item>(std::move(message)));
    } else if (kind == "EngineCallResponse") {
      shell_.receive_answer(content.at(0).integer(), content.at(1));
    } else if (kind == "Data") {
      shell_.receive_data(content.at(0).integer(), content.at(1));
    } else if (kind == "End") {
      shell_.receive_end(content.integer());
    } else if (kind == "Signal" && content.tag() == "Interrupt") {
      interrupt();
    }
    return true;
  }

 private:
  /// Nushell takes only its own minor version. One that is too old hears the oldest that would do,
  /// and so refuses the plugin with both numbers.
  void greet(const item& hello) {
    const std::string& own = hello["version"].text();
    const bool is_too_old = major_and_minor(own) < major_and_minor(oldest_nushell);
    shell_.send(tagged("Hello", item::map{{"protocol", "nu-plugin"},
                                          {"version", is_too_old ? oldest_nushell : own},
                                          {"features", item::list()}}));
  }

  void accept(const std::shared_ptr<const item>& message) {
    const std::int64_t id = message->payload().at(0).integer();
    const item& request = message->payload().at(1);
    shell_.open_call(id, head_of(request));

    const item* operation = request.find("CustomValueOp");
    if (operation != nullptr && operation->at(1).tag() == "Dropped") {
      // At once, so that the memory is free for the next call.
      matrices_.release(operation->at(0)["item"]);
      notices_.post([this, id] {
        update_collector();
        shell_.answer(id, pipeline_response("Empty"));
      });
    } else {
      calls_.post([this, id, message] { handle(id, message->payload().at(1)); });
    }
  }

  /// A kernel cannot be stopped, but the user need not wait for it.
  void interrupt() {
    notices_.post([this, open = shell_.open_calls()] {
      for (const auto& [id, head] : open) {
        shell_.answer(id, labelled_error(head, "interrupted").to_response());
      }
    });
  }

  void handle(std::int64_t id, const item& request) {
    const auto fail = [&](const char* cause) {
      shell_.answer(id, labelled_error(head_of(request), cause).to_response());
    };
    try {
      dispatch(id, request);
    } catch (const labelled_error& failure) {
      shell_.answer(id, failure.to_response());
    } catch (const std::bad_alloc&) {
      fail("the host is out of memory");
    } catch (const std::exception& failure) {
      fail(failure.what());
    }
  }

  void dispatch(std::int64_t id, const item& request) {
    const std::string& kind = request.tag();
    if (kind == "Run") {
      const call made(shell_, matrices_, id, request.payload());
      reply(id, run_command(request.payload()["name"].text(), made), made.head());
    } else if (kind == "CustomValueOp") {
      operate(id, request.payload().at(0), request.payload().at(1));
    } else if (kind == "Signature") {
      shell_.answer(id, tagged("Signature", signatures()));
    } else if (kind == "Metadata") {
      shell_.answer(id, tagged("Metadata", tagged("version", FUSILE_VERSION)));
    } else if (kind == "GetCompletion") {
      shell_.answer(id, tagged("CompletionItems", {}));
    } else {
      throw malformed("the plugin does not know the call " + kind);
    }
  }

  void operate(std::int64_t id, const item& subject, const item& operation) {
    const span at = subject["span"].as<span>();
    refuse_placeholder(subject["item"], at);
    const named_matrix given = matrices_.find(subject["item"], at);
    const std::string& kind = operation.tag();
    if (kind == "ToBaseValue") {
      reply(id, summary(given, at), at);
    } else if (kind == "FollowPathInt") {
      reply(id, follow_index(given.values, operation.payload()["index"]), at);
    } else if (kind == "FollowPathString") {
      const bool ignores_case = operation.payload()["casing"].tag() == "Insensitive";
      reply(id, follow_name(given, operation.payload()["column_name"], ignores_case), at);
    } else if (kind == "Operation") {
      const item& symbol = operation.payload().at(0);
      const item& right = operation.payload().at(1);
      reply(id, apply_operator(matrices_, given, symbol, right),
            {at.start, std::max(at.end, span_of(right).end)});
    } else if (kind == "PartialCmp") {
      const bool is_equal = equals(matrices_, given.values, operation.payload());
      shell_.answer(id, tagged("Ordering", is_equal ? item("Equal") : item()));
    } else if (kind == "Save") {
      // Nushell does not pass `--force` on, so saving here could only overwrite without asking.
      refuse(operation.payload()["path"]["span"].as<span>(),
             "`save` cannot write a vulkan matrix; use `vulkan matrix to-npy`, or `vulkan matrix "
             "into-nu` first");
    } else {
      refuse(at, "a vulkan matrix does not support {}", kind);
    }
  }

  void reply(std::int64_t id, outcome result, span at) {
    if (item* value = std::get_if<item>(&result)) {
      shell_.answer(
          id, pipeline_response(value->is_null() ? item("Empty") : to_pipeline(std::move(*value))));
      return;
    }
    std::vector<item> handles;
    const auto kept = [&](named_matrix values) {
      return make_value("Custom", handles.emplace_back(matrices_.keep(std::move(values))), at);
    };
    item answer;
    if (auto* several = std::get_if<matrix_record>(&result)) {
      item::map fields;
      for (auto& [name, values] : *several) fields.emplace_back(name, kept(std::move(values)));
      answer = make_record(std::move(fields), at);
    } else {
      array* plain = std::get_if<array>(&result);
      answer = kept(plain != nullptr ? named_matrix{std::move(*plain)}
                                     : std::get<named_matrix>(std::move(result)));
    }
    update_collector();
    if (!shell_.answer(id, pipeline_response(to_pipeline(std::move(answer))))) {
      for (const item& handle : handles) matrices_.release(handle);
      update_collector();
    }
  }

  /// Nushell stops an idle plugin, even one with live values, unless it is told not to.
  void update_collector() {
    const std::scoped_lock lock(collector_mutex_);
    const bool holds_values = matrices_.size() > 0;
    if (std::exchange(is_collector_disabled_, holds_values) != holds_values) {
      shell_.send(tagged("Option", tagged("GcDisabled", holds_values)));
    }
  }

  connection shell_;
  store matrices_;
  std::mutex collector_mutex_;
  bool is_collector_disabled_ = false;

  // Last, so that their tasks finish before the rest is destroyed.
  workers notices_{1};
  workers calls_{max_concurrent_calls};
};

}  // namespace

void serve(int input, int output) {
  write_bytes(output, "\x07msgpack");
  plugin server(output);
  read_messages(input, [&](item message) { return server.receive(std::move(message)); });
}

}  // namespace fusile::nu
