#include <algorithm>

#include "base/fail.hpp"
#include "math/mtgp32.hpp"
#include "ops/checks.hpp"
#include "ops/nodes.hpp"
#include "random/distributions.hpp"
#include "random/mtgp32_state.hpp"
#include "runtime/device.hpp"

namespace fusile::random {
namespace {

/// A GPU takes a fraction of a second for this many, and a CPU core about a minute.
constexpr std::uint64_t max_discarded_words = std::uint64_t{1} << 36U;

/// Discarded words pass through a buffer of this length.
constexpr std::uint64_t discarded_at_once = std::uint64_t{1} << 22U;

conversion plain_words(const char* call) {
  return {call, conversion_for({detail::distribution::kind::bits, {}}, u32).closure};
}

/// An output of a stored node, which nothing else holds, as a node of its own.
array detach(const graph::node& holder, std::size_t output, const device& where) {
  auto alone =
      std::make_shared<graph::node>(graph::stored{}, graph::output_list{holder.outputs[output]});
  return ops::to_array(graph::view::whole(std::move(alone)), where);
}

/// Makes an element of each word. It runs at once, so that draws form no chain, and parts the
/// elements from the state, so that neither keeps the other's memory.
array generate(mtgp32& source, const conversion& how, const shape& lengths, const device& where) {
  if (lengths.elements() == 0) {
    return ops::add_array(how.call, where, graph::constant{false}, lengths, how.type());
  }
  const array rows = mtgp32_internals::rows(source, where);
  const std::uint64_t first_stream =
      source.position() / math::mtgp32::chunk_words % source.streams();
  const std::uint64_t skipped = source.position() % math::mtgp32::chunk_words;
  const graph::node_ptr made = ops::add_node(
      how.call, where,
      graph::library_call{graph::routine::mtgp32, {first_stream, skipped}, how.closure},
      {{lengths, how.type()}, {rows.size(), u32}}, {rows.state().values});
  where.state().evaluate(how.call, {&made, 1});
  mtgp32_internals::advance(source, detach(*made, 1, where), lengths.elements());
  return detach(*made, 0, where);
}

}  // namespace

mtgp32::mtgp32(std::uint64_t seed, detail::integer streams) : seed_(seed), streams_(streams.value) {
  if (streams_ < 1 || streams_ > max_mtgp32_streams) {
    fail("mtgp32: has 1 to {} streams, not {}; philox has any number", max_mtgp32_streams,
         streams_);
  }
}

void mtgp32::discard(std::uint64_t words) {
  if (words > max_discarded_words) {
    fail(
        "discard: mtgp32 has to make each word that it skips, and takes at most {} at once, not "
        "{}; philox skips any number at no cost",
        max_discarded_words, words);
  }
  const conversion how = plain_words("discard");
  mtgp32 ahead = *this;
  for (std::uint64_t done = 0; done < words; done += discarded_at_once) {
    generate(ahead, how, std::min(words - done, discarded_at_once), mtgp32_internals::home(*this));
  }
  *this = std::move(ahead);
}

}  // namespace fusile::random

namespace fusile::detail {

array draw(random::mtgp32& source, const distribution& wanted, const shape& lengths,
           const placement& options) {
  const random::conversion how = random::conversion_for(wanted, options.type);
  const device where = options.chosen_device();
  ops::check_shape(how.call, lengths);
  if (how.words() == 1) return random::generate(source, how, lengths, where);

  // An element's words may come from two streams, so they have to meet in memory.
  const shape all_words = lengths.elements() * how.words();
  ops::check_shape(how.call, all_words);
  const array words = random::generate(source, random::plain_words(how.call), all_words, where);
  return how.on_single_words().apply(words, lengths);
}

}  // namespace fusile::detail
