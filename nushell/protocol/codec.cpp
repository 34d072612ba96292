#include "protocol/codec.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>

#include <msgpack/null_visitor.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>

namespace fusile::nu {
namespace {

using namespace std::string_view_literals;

/// A pipe's capacity: each end works on one piece while the other works on the next.
constexpr std::size_t piece_bytes = 1 << 16;

/// About 180 million numbers.
constexpr std::size_t max_message_bytes = std::size_t{8} << 30;

/// Destroying an item recurses this deep.
constexpr std::size_t max_depth = 10'000;

/// Builds an item from the parser's events, and folds spans and numbers as they close.
class item_builder : public msgpack::null_visitor {
 public:
  bool visit_nil() { return add(item()); }
  bool visit_boolean(bool value) { return add(value); }
  bool visit_positive_integer(std::uint64_t value) { return add(static_cast<std::int64_t>(value)); }
  bool visit_negative_integer(std::int64_t value) { return add(value); }
  bool visit_float32(float value) { return add(static_cast<double>(value)); }
  bool visit_float64(double value) { return add(value); }
  bool visit_ext(const char* /*bytes*/, std::uint32_t /*size*/) { return add(item()); }

  bool visit_str(const char* text, std::uint32_t size) {
    if (!expects_key_) return add(std::string(text, size));
    keys_.emplace_back(text, size);
    expects_key_ = false;
    return true;
  }

  /// Nushell itself sends bytes as a list of integers.
  bool visit_bin(const char* bytes, std::uint32_t size) {
    item::list values;
    for (const std::uint8_t byte : std::span(bytes, size)) values.emplace_back(std::int64_t{byte});
    return add(std::move(values));
  }

  bool start_array(std::uint32_t /*size*/) { return open(); }
  bool start_map(std::uint32_t /*size*/) { return open(); }

  bool start_map_key() {
    expects_key_ = true;
    return true;
  }

  bool end_array() {
    const auto first = values_.end() - close();
    item::list elements(std::make_move_iterator(first), std::make_move_iterator(values_.end()));
    values_.erase(first, values_.end());
    return add(std::move(elements));
  }

  bool end_map() {
    const std::size_t size = close();
    if (std::exchange(has_folded_number_, false) && size == 1) {
      keys_.pop_back();  // The tag, "Int" or "Float".
      return true;
    }
    if (size == 2 && (fold_span() || fold_number())) return true;

    item::map entries;
    entries.reserve(size);
    for (std::size_t back = size; back > 0; --back) {
      entries.emplace_back(std::move(keys_.end()[-back]), std::move(values_.end()[-back]));
    }
    return replace_entries(size, std::move(entries));
  }

  void parse_error(std::size_t /*parsed*/, std::size_t /*failed*/) {
    throw malformed("the input is not MessagePack");
  }

  item take() { return std::move(values_.back()); }

  /// The parser calls this when it is reset for the next message.
  void init() { values_.clear(); }

 private:
  void refuse_as_key() const {
    if (expects_key_) throw malformed("a key of a map is not a string");
  }

  template <class Content>
  bool add(Content&& content) {
    refuse_as_key();
    values_.emplace_back(std::forward<Content>(content));
    return true;
  }

  bool open() {
    refuse_as_key();
    if (starts_.size() == max_depth) throw malformed("a message is nested too deeply");
    starts_.push_back(values_.size());
    return true;
  }

  /// Returns how many values the innermost list or map has.
  std::size_t close() {
    const std::size_t size = values_.size() - starts_.back();
    starts_.pop_back();
    return size;
  }

  template <class Content>
  bool replace_entries(std::size_t count, Content content) {
    for (std::size_t entry = 0; entry < count; ++entry) {
      keys_.pop_back();
      values_.pop_back();
    }
    return add(std::move(content));
  }

  bool fold_span() {
    const auto* start = values_.end()[-2].get_if<std::int64_t>();
    const auto* end = values_.back().get_if<std::int64_t>();
    return start != nullptr && end != nullptr && keys_.end()[-2] == "start"sv &&
           keys_.back() == "end"sv && replace_entries(2, span{*start, *end});
  }

  bool fold_number() {
    const span* at = values_.back().get_if<span>();
    if (at == nullptr || keys_.size() < 3 || keys_.end()[-2] != "val"sv) return false;
    const std::string& tag = keys_.end()[-3];
    const auto* real = values_.end()[-2].get_if<double>();
    const auto* whole = values_.end()[-2].get_if<std::int64_t>();
    if (real != nullptr && tag == "Float"sv) {
      has_folded_number_ = replace_entries(2, number{*real, {}, *at});
    } else if (whole != nullptr && tag == "Int"sv) {
      has_folded_number_ = replace_entries(2, number{static_cast<double>(*whole), *whole, *at});
    }
    return has_folded_number_;
  }

  /// The contents of every open list and map, and where each begins in `values_`.
  std::vector<std::string> keys_;
  item::list values_;
  std::vector<std::size_t> starts_;

  bool expects_key_ = false;
  bool has_folded_number_ = false;
};

/// The builder copies what it keeps, so the parser never has a buffer to hand over.
struct no_buffer_hook {
  void operator()(char* /*buffer*/) const {}
};

class message_parser : private no_buffer_hook,
                       public msgpack::parser<message_parser, no_buffer_hook>,
                       public item_builder {
 public:
  message_parser() : parser(static_cast<no_buffer_hook&>(*this)) {}
  item_builder& visitor() { return *this; }
};

/// Encodes items, and writes them out a piece at a time.
class encoder {
 public:
  explicit encoder(int descriptor) : descriptor_(descriptor) {}

  /// The packer's output.
  void write(const char* bytes, std::size_t size) { pending_.append(bytes, size); }

  void flush() {
    write_bytes(descriptor_, pending_);
    pending_.clear();
  }

  void put(const item& any) {
    any.visit([this](const auto& content) { put_content(content); });
  }

 private:
  void put_content(std::monostate /*null*/) { packer_.pack_nil(); }
  void put_content(bool value) { value ? packer_.pack_true() : packer_.pack_false(); }
  void put_content(std::int64_t value) { packer_.pack_int64(value); }
  void put_content(const std::string& text) { put_text(text); }

  /// Not `pack_double`: msgpack-cxx 4.1 sends whole floats as integers, and so loses -0.0.
  void put_content(double value) {
    pending_.push_back('\xcb');
    auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
    if (std::endian::native == std::endian::little) std::ranges::reverse(bytes);
    write(bytes.data(), bytes.size());
  }

  void put_content(const item::list& elements) {
    packer_.pack_array(elements.size());
    for (const item& element : elements) put(element);
  }

  void put_content(const item::map& entries) {
    packer_.pack_map(entries.size());
    for (const auto& [key, entry] : entries) {
      put_text(key);
      put(entry);
    }
  }

  void put_content(span at) {
    packer_.pack_map(2);
    put_text("start");
    put_content(at.start);
    put_text("end");
    put_content(at.end);
  }

  void put_content(const number& value) {
    begin_value(value.whole ? "Int" : "Float", "val");
    value.whole ? put_content(*value.whole) : put_content(value.real);
    end_value(value.at);
  }

  /// Nushell takes a struct as a list of its fields too, and reads millions much faster that way.
  void put_content(const std::shared_ptr<const grid>& floats) {
    encoder around(-1);
    around.packer_.pack_map(1);
    around.put_text("Float");
    around.packer_.pack_array(2);
    before_float_ = std::exchange(around.pending_, {});
    around.put(pair_of(floats->at.start, floats->at.end));
    after_float_ = around.pending_;
    const double* next = floats->values.data();
    put_axis(*floats, 0, next);
  }

  void put_axis(const grid& floats, std::size_t axis, const double*& next) {
    if (axis == floats.lengths.size()) {
      pending_ += before_float_;
      put_content(*next++);
      pending_ += after_float_;
    } else {
      const std::int64_t length = floats.lengths[axis];
      const bool is_record = floats.columns && axis + 1 == floats.lengths.size();
      is_record ? begin_value("Record", "val") : begin_value("List", "vals");
      is_record ? packer_.pack_map(length) : packer_.pack_array(length);
      for (std::int64_t position = 0; position < length; ++position) {
        if (is_record) put_text((*floats.columns)[position]);
        put_axis(floats, axis + 1, next);
      }
      end_value(floats.at);
    }
    if (pending_.size() >= piece_bytes) flush();
  }

  void put_text(std::string_view text) {
    packer_.pack_str(text.size()).pack_str_body(text.data(), text.size());
  }

  void begin_value(std::string_view tag, std::string_view field) {
    packer_.pack_map(1);
    put_text(tag);
    packer_.pack_map(2);
    put_text(field);
  }

  void end_value(span at) {
    put_text("span");
    put_content(at);
  }

  int descriptor_;
  std::string pending_;
  msgpack::packer<encoder> packer_{*this};

  /// The bytes that are the same for every float of a grid.
  std::string before_float_;
  std::string after_float_;
};

/// `fill` writes up to `piece_bytes` and returns their number, which is 0 at the end of the input.
void parse(const std::function<std::size_t(char*)>& fill, const message_receiver& receive) {
  message_parser input;
  while (true) {
    input.reserve_buffer(piece_bytes);
    const std::size_t count = fill(input.buffer());
    if (count == 0) return;
    input.buffer_consumed(count);
    while (input.next()) {
      if (!receive(input.take())) return;
      input.reset();
    }
    if (input.message_size() > max_message_bytes) throw malformed("a message is over 8 GiB");
  }
}

}  // namespace

void read_messages(int descriptor, const message_receiver& receive) {
  const auto fill = [&](char* piece) {
    for (;;) {
      const ssize_t count = read(descriptor, piece, piece_bytes);
      if (count >= 0 || errno != EINTR) return std::max<ssize_t>(count, 0);
    }
  };
  parse(fill, receive);
}

void read_messages(std::string_view bytes, const message_receiver& receive) {
  const auto fill = [&](char* piece) {
    const std::size_t count = bytes.copy(piece, piece_bytes);
    bytes.remove_prefix(count);
    return count;
  };
  parse(fill, receive);
}

void write_messages(int descriptor, std::span<const item> messages) {
  encoder output(descriptor);
  for (const item& message : messages) output.put(message);
  output.flush();
}

void write_bytes(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return;
    if (count > 0) bytes.remove_prefix(count);
  }
}

}  // namespace fusile::nu
