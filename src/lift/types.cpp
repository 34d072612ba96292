#include "lift/types.hpp"

#include <bit>
#include <cstring>

namespace fusile::lift {

using llvm::type_kind;
using llvm::value_kind;

std::int64_t type_reader::size_of(llvm::type* whole) const {
  return static_cast<std::int64_t>(api_.ABISizeOfType(layout_, whole));
}

std::int64_t type_reader::alignment_of(llvm::type* whole) const {
  return api_.ABIAlignmentOfType(layout_, whole);
}

unsigned type_reader::member_count(llvm::type* whole) const {
  switch (api_.GetTypeKind(whole)) {
    case type_kind::structure: return api_.CountStructElementTypes(whole);
    case type_kind::array: return api_.GetArrayLength(whole);
    case type_kind::vector: return api_.GetVectorSize(whole);
    default: return 0;
  }
}

type_reader::member type_reader::member_of(llvm::type* whole, unsigned number) const {
  if (api_.GetTypeKind(whole) == type_kind::structure) {
    return {api_.StructGetTypeAtIndex(whole, number),
            static_cast<std::int64_t>(api_.OffsetOfElement(layout_, whole, number))};
  }
  llvm::type* const each = api_.GetElementType(whole);
  return {each, number * size_of(each)};
}

std::vector<type_reader::part> type_reader::parts_of(llvm::type* whole) const {
  using kind = value_type::kind;
  switch (api_.GetTypeKind(whole)) {
    case type_kind::none: return {};
    case type_kind::single: return {{{kind::real, 32}, 0}};
    case type_kind::twice: return {{{kind::real, 64}, 0}};
    case type_kind::pointer: return {{{kind::pointer, 64}, 0}};
    case type_kind::integer: {
      const unsigned bits = api_.GetIntTypeWidth(whole);
      if (bits > 64) refuse("computes with an integer of {} bits", bits);
      return {{{kind::integer, static_cast<std::uint8_t>(bits)}, 0}};
    }
    case type_kind::structure:
    case type_kind::array:
    case type_kind::vector: break;
    default: refuse("computes with long double, or another float that is neither float nor double");
  }
  std::vector<part> parts;
  for (unsigned number = 0; number < member_count(whole); ++number) {
    const member next = member_of(whole, number);
    for (const part& inner : parts_of(next.type)) {
      parts.push_back({inner.type, next.offset + inner.offset});
    }
  }
  return parts;
}

std::uint64_t type_reader::bits_of(llvm::value* number) const {
  const value_type type = parts_of(api_.TypeOf(number)).front().type;
  if (type.is == value_type::kind::integer) return api_.ConstIntGetZExtValue(number);
  int loses_digits = 0;
  const double real = api_.ConstRealGetDouble(number, &loses_digits);
  return type.bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(real))
                         : std::bit_cast<std::uint64_t>(real);
}

std::string type_reader::bytes_of(llvm::value* constant) const {
  std::string bytes(size_of(api_.TypeOf(constant)), 0);
  write(constant, bytes.data());
  return bytes;
}

void type_reader::write(llvm::value* constant, char* destination) const {
  llvm::type* const type = api_.TypeOf(constant);
  const value_kind kind = api_.kind_of(constant);
  if (const unsigned count = member_count(type); count > 0) {
    for (unsigned number = 0; number < count; ++number) {
      write(api_.GetAggregateElement(constant, number),
            destination + member_of(type, number).offset);
    }
  } else if (kind == value_kind::integer || kind == value_kind::real) {
    const std::uint64_t bits = bits_of(constant);
    std::memcpy(destination, &bits, size_of(type));
  } else if (kind == value_kind::global_variable && api_.name_of(constant).starts_with(".str")) {
    const char* const text = strings_.emplace_back(bytes_of(api_.GetInitializer(constant))).c_str();
    std::memcpy(destination, static_cast<const void*>(&text), sizeof text);
  } else if (kind != value_kind::null_pointer && kind != value_kind::undefined &&
             size_of(type) > 0) {
    refuse("reads a table of addresses, as a virtual call does");
  }
}

}  // namespace fusile::lift
