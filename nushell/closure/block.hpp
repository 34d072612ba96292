#pragma once

#include "maths.hpp"

namespace fusile::nu {

/// A closure's instructions, and what the numbers in them stand for.
class block {
 public:
  block(const call& made, const item& closure);

  const item::list& instructions() const { return ir_["instructions"].as<item::list>(); }
  span span_at(std::size_t position) const { return ir_["spans"].at(position).as<span>(); }

  /// The whole closure.
  span extent() const { return span_at(instructions().size() - 1); }

  /// The captured value of a variable, or null.
  const item* captured(std::int64_t variable) const;

  /// Which of the closure's parameters the variable read at `use` is, from 0, if it is one.
  std::optional<std::size_t> parameter_number(span use) const;

  /// The type written after the first parameter, or after the name that follows the `let` or `mut`
  /// at `keyword`. Empty if there is none.
  std::string parameter_type() const;
  std::string declared_type(span keyword) const;

  /// The name of a flag, from an instruction's reference to it.
  std::string name_at(const item& slice) const;

  /// The name of the command of that number if it is built in and a closure may call it; else
  /// empty.
  std::string command_name(std::int64_t declaration) const;

  /// The source text at `at`.
  std::string source(span at) const;

 private:
  /// The closure's text from a position in it. Empty for any other position.
  std::string_view text_from(std::int64_t position) const;

  /// The text after the bar that opens the parameters. Empty if there is none.
  std::string_view parameters() const;

  const call& made_;
  const item& closure_;
  item ir_;
  std::string text_;
};

}  // namespace fusile::nu
