#include <fusile/random.hpp>

#include "base/fail.hpp"
#include "graph/arithmetic.hpp"
#include "ops/checks.hpp"
#include "ops/nodes.hpp"
#include "ops/tracing.hpp"
#include "random/distributions.hpp"

namespace fusile {

random::reservation random::philox::reserve(detail::integer count) {
  if (count.value < 0) fail("reserve: the count must be 0 or more, not {}", count.value);
  const reservation draws(*this, count.value);
  discard(count.value);
  return draws;
}

array detail::draw(random::philox& source, const distribution& wanted, const shape& lengths,
                   const placement& options) {
  const random::conversion how = random::conversion_for(wanted, options.type);
  ops::check_shape(how.call, lengths);
  const dtypes& pieces = how.closure.body.arguments;
  const shape all_pieces = pieces.size() == 1 ? lengths : lengths.elements() * pieces.size();
  array drawn =
      ops::add_array(how.call, options.chosen_device(),
                     graph::philox_words{source.seed(), source.stream(), source.position()},
                     all_pieces, pieces.front());
  if (wanted.is != distribution::kind::bits) drawn = how.apply(drawn, lengths);
  source.discard(lengths.elements() * how.words());
  return drawn;
}

detail::symbol detail::trace_draw(const random::philox& start, std::int64_t size,
                                  const distribution& wanted, dtype type, symbol index) {
  using graph::op;
  const random::conversion how = random::conversion_for(wanted, type).on_single_words();
  ops::tracer& trace = ops::tracer::current();
  const auto parameter = [&](scalar number) {
    return trace.code().repeat(trace.capture(number), {});
  };

  // A draw owns one position, whatever its type. That of its own stream gives the top word, and the
  // same position of distant streams gives any lower ones.
  const graph::value seed = parameter(start.seed());
  const graph::value stream = parameter(start.stream());
  const graph::value position = parameter(start.position()) + trace.value_of(index);
  graph::values words;
  for (std::uint64_t below_top = how.words(); below_top-- > 0;) {
    words.push_back(
        trace.code().apply(op::philox, u32, {seed, stream ^ below_top << 62U, position}));
  }

  const auto captured = [&](dtype /*type*/, std::size_t number) {
    return parameter(how.closure.parameters[number]);
  };
  const graph::value drawn =
      trace.code().inline_function(how.closure.body, words, {.parameter = captured}).front();
  trace.note_draw({start.seed(), start.stream(), start.position(), size}, drawn,
                  trace.value_of(index));
  return trace.symbol_for(drawn);
}

}  // namespace fusile
