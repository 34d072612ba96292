#include <algorithm>
#include <ostream>

#include <fusile/mpi/algorithms.hpp>
#include <fusile/mpi/elementwise.hpp>

#include "rows.hpp"

namespace fusile::mpi {
namespace {

using namespace detail;

constexpr std::int64_t max_stencil_rows = 64;

/// The rows that a subscript of axis 0 takes, in ascending order.
struct strided_rows {
  strided_rows(const char* call, const subscript& given, const array& x) {
    const std::int64_t rows = x.shape()[0];
    if (const auto* index = std::get_if<std::int64_t>(&given.choice)) {
      if (*index < -rows || *index >= rows)
        fail("{}: index {} is out of range for axis 0 of shape {}", call, *index,
             to_string(x.shape()));
      first = *index < 0 ? *index + rows : *index;
      drops_axis = true;
      return;
    }
    const auto& [start, stop, by] = std::get<range>(given.choice);
    count = core::zeros(rows, u8, x.device()).slice({given}).size();
    is_reversed = by < 0;
    step = count > 1 ? std::abs(by) : 1;
    const std::int64_t named =
        start ? (*start < 0 ? *start + rows : *start) : (is_reversed ? rows : 0);
    first = is_reversed ? std::min(named, rows - 1) - (count - 1) * step
                        : std::max<std::int64_t>(named, 0);
  }

  /// How many of them come before this row.
  std::int64_t before(std::int64_t row) const {
    return row <= first ? 0 : std::min((row - first - 1) / step + 1, count);
  }

  shared_partition as_cut_by(const partition& parts) const {
    partition made = parts;
    for (std::int64_t& start : made.starts) start = before(start);
    made.centred = nullptr;
    if (const std::int64_t lacking = parts.rows() - count;
        step == 1 && lacking <= max_stencil_rows) {
      partition centred = made;
      for (std::size_t rank = 0; rank < made.starts.size(); ++rank)
        centred.starts[rank] = std::clamp<std::int64_t>(parts.starts[rank] - lacking / 2, 0, count);
      made.centred = std::make_shared<const partition>(std::move(centred));
    }
    return std::make_shared<const partition>(std::move(made));
  }

  /// Those among this rank's own.
  range own(const partition& parts) const {
    const auto [held, end] = own_rows(parts);
    if (before(held) == before(end)) return {0, 0};
    return {first + before(held) * step - held, first + (before(end) - 1) * step - held + 1, step};
  }

  std::int64_t first = 0;
  std::int64_t count = 1;
  std::int64_t step = 1;
  bool is_reversed = false;
  bool drops_axis = false;
};

std::vector<subscript> with_first(std::vector<subscript> part, const subscript& first) {
  part.front() = first;
  return part;
}

}  // namespace

const std::vector<core::array>& array::runs() const {
  if (!runs_) fail("this sharded array has no value yet; assign one first");
  return *runs_;
}

const core::array& array::local() const {
  if (runs().size() > 1) *runs_ = {joined_runs(group_of(*this), *runs_)};
  return runs_->front();
}

shape array::shape() const {
  return parts_ ? with_rows(runs().front().shape(), parts_->rows()) : local().shape();
}

core::array array::gather() const {
  return is_on_one_rank(*this)
             ? local()
             : rows_of_all("gather", group_of(*this), local(), counts_of(*parts_));
}

array::operator core::array() const {
  if (parts_) {
    fail(
        "a sharded array of shape {} stands where a plain one is needed; take its gather() or its "
        "local()",
        to_string(shape()));
  }
  return local();
}

array array::astype(core::dtype type) const { return functions::astype(*this, type); }

array array::bit_cast(core::dtype type) const { return functions::bit_cast(*this, type); }

array array::copy() const { return on_own_rows(*this, std::mem_fn(&core::array::copy)); }

array array::reshape(const core::shape& lengths) const {
  const core::shape wanted = blank_like(*this).reshape(lengths).shape();
  if (!parts_ || wanted.empty()) return array(gather().reshape(wanted));
  if (wanted[0] == parts_->rows()) {
    return on_own_rows(*this, [&](const core::array& own) {
      return own.reshape(with_rows(wanted, own.shape()[0]));
    });
  }
  const shared_partition even = even_partition(parts_->ranks, wanted[0]);
  if (size() == 0) return {local().reshape(with_rows(wanted, own_rows(*even).count())), even};

  const std::int64_t old_row = size() / parts_->rows();
  const std::int64_t new_row = size() / wanted[0];
  partition flat{parts_->ranks, parts_->starts};
  for (std::int64_t& start : flat.starts) start *= old_row;
  // Each cut moves up to the start of the next new row.
  partition cut = flat;
  for (std::int64_t& start : cut.starts) start = (start + new_row - 1) / new_row;
  const array elements(local().reshape({local().size()}), std::make_shared<const partition>(flat));
  const core::array own = fetch_rows("reshape", elements, [&](int rank) {
    return row_range{cut.starts[rank] * new_row, cut.starts[rank + 1] * new_row};
  });
  return {own.reshape(with_rows(wanted, own_rows(cut).count())),
          std::make_shared<const partition>(cut)};
}

array array::slice(const std::vector<subscript>& part) const {
  if (!parts_) return array(local().slice(part));
  if (part.empty()) return *this;
  blank_like(*this).slice(part);
  const strided_rows rows("slice", part.front(), *this);
  const array taken = on_own_rows(*this, [&](const core::array& own) {
    return own.slice(with_first(part, rows.own(*parts_)));
  });
  const array ascending(taken.local(),
                        rows.count == parts_->rows() ? parts_ : rows.as_cut_by(*parts_));
  if (rows.drops_axis) return array(ascending.gather().slice({0}));
  return rows.is_reversed ? flip(ascending, 0) : ascending;
}

array array::operator[](const array& chosen) const {
  return chosen.dtype() == boolean ? detail::filter(*this, chosen) : detail::take(*this, chosen, 0);
}

void array::set(const std::vector<subscript>& part, const operand& values) & {
  const core::array* given = values.if_array();
  if (given != nullptr) return set(part, array(*given));
  // A number is converted as it would be on its way into a plain array.
  core::array element = core::zeros({}, dtype(), device());
  element.set({}, values);
  set(part, array(element));
}

void array::set(const std::vector<subscript>& part, const array& values) & {
  if (!parts_) {
    core::array changed = local();
    changed.set(part, core::array(values));
    *this = array(changed);
    return;
  }
  if (part.empty()) return set({range()}, values);
  core::array blank = blank_like(*this);
  blank.set(part, blank_like(values));

  const strided_rows rows("set", part.front(), *this);
  const std::size_t rank = blank.slice(part).ndim();
  const bool has_rows =
      !rows.drops_axis && values.ndim() == rank && values.shape()[0] == rows.count;
  const std::vector<core::array> runs =
      has_rows
          ? runs_as("set", rows.is_reversed ? flip(values, 0) : values, *rows.as_cut_by(*parts_))
          : std::vector{values.gather()};
  core::array changed = local();
  group_of(*this).attempt([&] {
    std::vector<std::pair<range, core::array>> writes;
    for (range place = rows.own(*parts_); const core::array& run : runs) {
      if (has_rows) place.stop = place.start.value_or(0) + run.shape()[0] * place.step;
      writes.emplace_back(place, run);
      place.start = place.stop;
    }
    // The first write may have to copy all that it leaves alone.
    std::ranges::stable_sort(writes, std::greater(),
                             [](const auto& write) { return write.second.size(); });
    for (const auto& [place, run] : writes) changed.set(with_first(part, place), run);
  });
  *this = array(changed, parts_);
}

std::ostream& operator<<(std::ostream& out, const array& values) {
  if (!values.parts()) return out << values.local();
  return out << values.dtype() << ' ' << values.shape() << " on " << values.parts()->ranks.size()
             << " ranks";
}

}  // namespace fusile::mpi
