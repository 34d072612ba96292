#include <fusile/mpi/creation.hpp>

#include "rows.hpp"

namespace fusile::mpi {
namespace {

using namespace detail;

void check_has_rows(const char* call, const shape& lengths) {
  if (lengths.empty()) fail("{}: a 0-d array has no rows to share out; use a plain array", call);
}

}  // namespace

array shard(const core::array& whole, const communicator& ranks) {
  check_has_rows("shard", whole.shape());
  const shared_partition even = even_partition(ranks, whole.shape()[0]);
  if (ranks.size() == 1) return {whole, even};
  // Evaluating a view would compute all that it is a view of.
  return array(rows_of(whole, own_rows(*even)), even).copy();
}

array from_local(const core::array& part, const communicator& ranks) {
  const char* call = "from_local";
  group& all = ranks.state();
  std::string kind;
  all.together(call, [&] {
    check_has_rows(call, part.shape());
    kind = fmt::format("{} {}", to_string(part.dtype()), to_string(with_rows(part.shape(), 1)));
  });
  const std::string first = all.from_rank(0, kind);
  all.together(call, [&] {
    if (kind != first) fail("a row is {}, and on rank 0 it is {}", kind, first);
  });
  return {part, partition_of(ranks, all.from_all({part.shape()[0]}))};
}

array detail::draw(const char* call, random::philox& source, const shape& lengths,
                   const communicator& ranks, const draw_function& make) {
  check_has_rows(call, lengths);
  random::philox own = source;
  // This draws nothing, but checks the arguments and shows how many words a row takes.
  make(source, lengths);
  const shared_partition even = even_partition(ranks, lengths[0]);
  if (lengths[0] > 0)
    own.discard((source.position() - own.position()) / lengths[0] * even->first_row());
  return {make(own, with_rows(lengths, own_rows(*even).count())), even};
}

}  // namespace fusile::mpi
