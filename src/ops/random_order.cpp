#include "ops/random_order.hpp"

#include <fusile/elementwise.hpp>

#include "graph/arithmetic.hpp"
#include "ops/composer.hpp"
#include "ops/nodes.hpp"

// The high halves of the keys decide nearly all of the order, so only they are sorted. The few
// elements that share theirs with a neighbour then find their places by the low halves.
namespace fusile::ops {
namespace {

using graph::op;
using graph::value;
using graph::values;

/// A shorter sort is bound by its launches.
constexpr std::int64_t fewest_to_sort_by_halves = 1 << 16;

/// The sorted high halves, and the u32 position that each came from.
struct half_sorted {
  array halves;
  array origins;
};

/// The last place, going by `step` up to `limit`, that has the same high half as `place`.
value end_of_ties(composer& f, const half_sorted& sorted, value place, int step, value limit) {
  const value own = f.read(sorted.halves, place);
  const value end = f.code().begin_loop(values{place}).front();
  const value next = select(end == limit, end, end + step);
  f.code().loop_while((end != limit) & (f.read(sorted.halves, next) == own));
  f.code().end_loop(values{next});
  return end;
}

/// The origin of the element that belongs at `place` among the ties from `first` up to and with
/// `last`. It picks the least of those that are left, until it has come to that place.
value origin_among_ties(composer& f, const array& keys, const half_sorted& sorted, value place,
                        value first, value last) {
  graph::builder& code = f.code();
  const value highest = code.literal(UINT64_MAX);
  // An entry is a low half above an origin, so no two are equal.
  const values picking = code.begin_loop(values{first, as_type_of(highest, 0)});
  code.loop_while(picking[0] <= place);
  const values looking = code.begin_loop(values{first, highest});
  code.loop_while(looking[0] <= last);
  const value origin = cast(u64, f.read(sorted.origins, looking[0]));
  const value entry = f.read(keys, cast(i64, origin)) << 32 | origin;
  code.end_loop(values{looking[0] + 1, select(entry >= picking[1],
                                              emit(op::minimum, looking[1], entry), looking[1])});
  code.end_loop(values{picking[0] + 1, looking[1] + 1});
  return cast(u32, picking[1] - 1);
}

}  // namespace

columns in_order_of_random_keys(const char* call, const array& keys, const columns& items) {
  const std::int64_t count = keys.size();
  if (count < fewest_to_sort_by_halves || count > INT32_MAX) {
    const columns sorted = sort_by_first(call, detail::joined({keys}, items));
    return {sorted.begin() + 1, sorted.end()};
  }
  const array places = add_array(call, keys.device(), graph::counter{}, count, i64);
  const columns both = sort_by_first(call, {(keys >> 32U).astype(u32), places.astype(u32)});
  const half_sorted sorted{both[0], both[1]};

  composer f;
  f.allow_inlined_tables();
  const value place = f.code().argument(i64);
  const value own_origin = f.code().argument(u32);
  const value first = end_of_ties(f, sorted, place, -1, as_type_of(place, 0));
  const value last = end_of_ties(f, sorted, place, 1, f.parameter(count - 1));
  f.code().begin_if(first != last);
  const value found = origin_among_ties(f, keys, sorted, place, first, last);
  f.code().begin_else();
  const value origin = cast(i64, f.code().end_if(values{found}, values{own_origin}).front());
  values taken;
  for (const array& column : items) taken.push_back(f.read(column, origin));
  return map(call, f.finish(taken), {places, sorted.origins});
}

}  // namespace fusile::ops
