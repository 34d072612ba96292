#include "exchange.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

#include <fusile/cuda.hpp>
#include <fusile/fusile.hpp>

#include "cuda_awareness.hpp"

namespace fusile::mpi::detail {
namespace {

/// An exchange goes in rounds, in each of which a rank sends about so many bytes and receives as
/// many. That bounds its buffers, and keeps every count within MPI's `int`.
constexpr std::int64_t round_bytes = 32 << 20;
constexpr std::int64_t min_message_bytes = 64 << 10;

/// Up to so many bytes in all, every rank gets every partial result, which takes one step. Past
/// that, each combines a share of them.
constexpr std::int64_t few_bytes = 256 << 10;

std::atomic<std::uint64_t> sent_so_far = 0;

/// Pinning is slow, so the most that an exchange has needed is kept.
std::span<std::byte> pinned_room(const device& where, std::size_t bytes) {
  static auto& kept = *new std::optional<pinned_vector<std::byte>>;
  if (!kept || kept->get_allocator().device() != where || kept->size() < bytes) {
    kept.reset();
    kept.emplace(std::bit_ceil(std::max<std::size_t>(bytes, min_message_bytes)), where);
  }
  return std::span(*kept).first(bytes);
}

/// The memory that MPI reads and writes in one round: the device's own if it can, and else pinned.
class message_buffers {
 public:
  /// For so many elements like those of `x`, each way.
  message_buffers(const core::array& x, std::int64_t outgoing, std::int64_t incoming)
      : type_(x.dtype()),
        where_(x.device()),
        is_direct_(takes_device_memory(where_) && !is_complex(type_)) {
    if (!is_direct_) host_ = pinned_room(where_, (outgoing + incoming) * size_of(type_));
  }

  /// Starts a round in which so many elements arrive, and gives their place.
  std::byte* expect(std::int64_t count) {
    loans_.clear();
    arriving_ = count;
    used_ = count * size_of(type_);
    if (!is_direct_) return host_.data();
    arrived_ = core::zeros(count, type_, where_);
    return static_cast<std::byte*>(loans_.emplace_back(cuda::lend(arrived_)).data());
  }

  const void* hold(core::array elements) {
    if (is_direct_) return loans_.emplace_back(cuda::lend(elements)).data();
    const std::span place = host_.subspan(used_, elements.size() * size_of(type_));
    used_ += place.size();
    elements.copy_to(place, type_);
    return place.data();
  }

  /// MPI knows nothing of the device's queue.
  void make_ready() const {
    if (is_direct_) synchronize();
  }

  core::array arrived() {
    loans_.clear();
    if (is_direct_) return std::exchange(arrived_, {});
    return from_bytes(host_.first(arriving_ * size_of(type_)), arriving_, type_, where_);
  }

 private:
  dtype type_;
  device where_;
  bool is_direct_;
  std::span<std::byte> host_;
  std::size_t used_ = 0;
  std::int64_t arriving_ = 0;
  core::array arrived_;
  std::vector<cuda::loan<>> loans_;
};

std::int64_t sum_of(const std::vector<std::int64_t>& counts) {
  return std::reduce(counts.begin(), counts.end(), std::int64_t{0});
}

/// An exchange with the other ranks, counted in elements.
class exchange_in_rounds {
 public:
  exchange_in_rounds(group& ranks, const core::array& x, std::vector<row_range> leaving,
                     std::vector<std::int64_t> arriving)
      : ranks_(ranks),
        x_(x),
        row_elements_(with_rows(x.shape(), 1).elements()),
        element_bytes_(static_cast<std::int64_t>(size_of(x.dtype()))),
        chunk_(std::max(round_bytes / std::max(ranks.size() - 1, 1), min_message_bytes) /
               element_bytes_),
        leaving_(std::move(leaving)),
        arriving_(std::move(arriving)) {
    leaving_[ranks.rank()] = {};
    arriving_[ranks.rank()] = 0;
    for (row_range& part : leaving_) part = {part.first * row_elements_, part.end * row_elements_};
    for (std::int64_t& count : arriving_) count *= row_elements_;
  }

  /// All that arrives, flat.
  core::array run(const char* call) {
    std::int64_t longest = std::ranges::max(arriving_);
    std::int64_t outgoing = 0;
    for (const row_range& part : leaving_) {
      longest = std::max(longest, part.count());
      outgoing += std::min(part.count(), chunk_);
    }
    // The first round is made ready beforehand, so that a small exchange fails before it sends.
    ranks_.together(call, [&] {
      buffers_.emplace(x_, outgoing, sum_of(counts_from(0)));
      if (longest > chunk_) {
        eval(x_);
        eval(result_ = core::zeros(sum_of(arriving_), x_.dtype(), x_.device()));
      }
      prepare(0);
    });
    for (std::int64_t done = 0; done == 0 || done < longest; done += chunk_) {
      if (done > 0) ranks_.attempt([&] { prepare(done); });
      send_and_receive(done);
      ranks_.attempt([&] { longest > chunk_ ? store(done) : void(result_ = buffers_->arrived()); });
    }
    ranks_.agree(call);
    return result_;
  }

 private:
  std::vector<std::int64_t> counts_from(std::int64_t done) const {
    std::vector<std::int64_t> counts = arriving_;
    for (std::int64_t& count : counts) count = std::clamp<std::int64_t>(count - done, 0, chunk_);
    return counts;
  }

  row_range message_to(int peer, std::int64_t done) const {
    const auto [first, end] = leaving_[peer];
    return {first + done, std::min(first + done + chunk_, end)};
  }

  void prepare(std::int64_t done) {
    inbox_ = nullptr;
    std::byte* const inbox = buffers_->expect(sum_of(counts_from(done)));
    for (int peer = 0, last = -1; peer < ranks_.size(); ++peer) {
      const row_range part = message_to(peer, done);
      if (part.count() == 0) continue;
      // A gather sends all ranks the same.
      const bool repeats = last >= 0 && message_to(last, done) == part;
      outboxes_[peer] = repeats ? outboxes_[last] : buffers_->hold(elements_of(part));
      last = peer;
    }
    buffers_->make_ready();
    inbox_ = inbox;
    prepared_ = done;
  }

  /// Only the rows that hold them are flattened, since that may be a copy.
  core::array elements_of(const row_range& part) const {
    const std::int64_t first_row = part.first / row_elements_;
    const std::int64_t skipped = first_row * row_elements_;
    const core::array rows = rows_of(x_, {first_row, (part.end - 1) / row_elements_ + 1});
    return rows_of(rows.reshape({-1}), {part.first - skipped, part.end - skipped});
  }

  /// A rank that has failed goes on with empty messages, so that the others can finish.
  void send_and_receive(std::int64_t done) {
    const bool is_ready = prepared_ == done;
    const std::vector<std::int64_t> counts = counts_from(done);
    std::vector<std::byte> discarded(is_ready ? 0 : sum_of(counts) * element_bytes_);
    std::byte* place = is_ready ? inbox_ : discarded.data();
    std::vector<MPI_Request> requests;
    requests.reserve(2 * counts.size());
    for (int peer = 0; peer < ranks_.size(); ++peer) {
      const auto bytes = static_cast<int>(counts[peer] * element_bytes_);
      if (bytes == 0) continue;
      check(MPI_Irecv(place, bytes, MPI_BYTE, peer, 0, ranks_.handle(), &requests.emplace_back()),
            "MPI_Irecv");
      place += bytes;
    }
    // Each rank starts with its neighbour, so that not all send to the first at once.
    for (int step = 1; step < ranks_.size(); ++step) {
      const int peer = (ranks_.rank() + step) % ranks_.size();
      const auto bytes = static_cast<int>(message_to(peer, done).count() * element_bytes_);
      if (bytes == 0) continue;
      check(MPI_Isend(outboxes_[peer], is_ready ? bytes : 0, MPI_BYTE, peer, 0, ranks_.handle(),
                      &requests.emplace_back()),
            "MPI_Isend");
      sent_so_far += bytes;
    }
    check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
          "MPI_Waitall");
  }

  void store(std::int64_t done) {
    const core::array arrived = buffers_->arrived();
    std::int64_t from = 0;
    std::int64_t to = done;
    for (int peer = 0; const std::int64_t count : counts_from(done)) {
      if (count > 0) result_.set({range(to, to + count)}, rows_of(arrived, {from, from + count}));
      from += count;
      to += arriving_[peer++];
    }
    eval(result_);
  }

  group& ranks_;
  const core::array& x_;
  const std::int64_t row_elements_;
  const std::int64_t element_bytes_;
  const std::int64_t chunk_;
  std::vector<row_range> leaving_;
  std::vector<std::int64_t> arriving_;

  std::optional<message_buffers> buffers_;
  std::vector<const void*> outboxes_ = std::vector<const void*>(ranks_.size());
  std::byte* inbox_ = nullptr;
  /// The round that those are for.
  std::int64_t prepared_ = -1;
  core::array result_;
};

/// Of arrays that are small and have one shape, in one message from each rank.
std::vector<core::array> few_of_all(const char* call, group& ranks,
                                    const std::vector<core::array>& own,
                                    const std::vector<bool>& contributes) {
  const auto bytes_of = [](const core::array& x) { return x.size() * size_of(x.dtype()); };
  std::size_t share = 0;
  for (const core::array& x : own) share += bytes_of(x);
  std::vector<std::byte> all(share * ranks.size());
  ranks.together(call, [&] {
    if (!contributes[ranks.rank()]) return;
    eval(own);
    for (std::size_t place = share * ranks.rank(); const core::array& x : own) {
      x.copy_to(std::span(all).subspan(place, bytes_of(x)), x.dtype());
      place += bytes_of(x);
    }
  });
  check(MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all.data(), static_cast<int>(share),
                      MPI_BYTE, ranks.handle()),
        "MPI_Allgather");
  sent_so_far += share * (ranks.size() - 1);

  std::vector<core::array> matrices;
  ranks.attempt([&] {
    for (std::size_t place = 0; const core::array& x : own) {
      std::vector<std::byte> rows;
      for (int sender = 0; sender < ranks.size(); ++sender) {
        if (contributes[sender])
          std::ranges::copy(std::span(all).subspan(share * sender + place, bytes_of(x)),
                            std::back_inserter(rows));
      }
      matrices.push_back(from_bytes(rows, {std::ranges::count(contributes, true), x.size()},
                                    x.dtype(), x.device()));
      place += bytes_of(x);
    }
  });
  return matrices;
}

}  // namespace

shape with_rows(shape lengths, std::int64_t rows) {
  lengths[0] = rows;
  return lengths;
}

core::array rows_of(const core::array& x, const row_range& part) {
  if (part == row_range{0, x.shape()[0]}) return x;
  return x.slice({part.count() == 0 ? range(0, 0) : range(part.first, part.end)});
}

core::array joined_runs(group& ranks, std::vector<core::array> runs) {
  const auto rows_in = [](const core::array& run) { return run.shape()[0]; };
  std::vector<std::int64_t> starts{0};
  for (const core::array& run : runs) starts.push_back(starts.back() + rows_in(run));
  const auto longest = std::ranges::max_element(runs, {}, rows_in);
  if (rows_in(*longest) == starts.back()) return *longest;

  core::array joined =
      core::zeros(with_rows(longest->shape(), starts.back()), longest->dtype(), longest->device());
  const auto write = [&](std::size_t number) {
    joined.set({range(starts[number], starts[number + 1])}, runs[number]);
  };
  ranks.attempt([&] {
    // A join fuses, but chooses a run for each element. That does not pay for a few rows at the
    // edges.
    if (4 * rows_in(*longest) < 3 * starts.back()) {
      joined = concat(runs);
      return;
    }
    const auto main = static_cast<std::size_t>(longest - runs.begin());
    write(main);
    for (std::size_t number = 0; number < runs.size(); ++number) {
      if (number != main) write(number);
    }
  });
  return joined;
}

core::array exchange(const char* call, group& ranks, const core::array& x,
                     const std::vector<row_range>& leaving,
                     const std::vector<std::int64_t>& arriving) {
  const row_range staying = leaving[ranks.rank()];
  const std::int64_t foreign_rows = sum_of(arriving) - staying.count();
  core::array foreign = exchange_in_rounds(ranks, x, leaving, arriving)
                            .run(call)
                            .reshape(with_rows(x.shape(), foreign_rows));
  const std::int64_t before =
      std::reduce(arriving.begin(), arriving.begin() + ranks.rank(), std::int64_t{0});
  if (staying.count() == 0) return foreign;

  return joined_runs(ranks, {rows_of(foreign, {0, before}), rows_of(x, staying),
                             rows_of(foreign, {before, foreign_rows})});
}

core::array rows_of_all(const char* call, group& ranks, const core::array& x,
                        const std::vector<std::int64_t>& counts) {
  core::array all = exchange(
      call, ranks, x, std::vector<row_range>(ranks.size(), {0, counts[ranks.rank()]}), counts);
  // The result is plain, so no later call of ours could hold its error.
  ranks.together(call, [&] { eval(all); });
  return all;
}

core::array combine(const char* call, group& ranks, const std::vector<core::array>& partials,
                    const std::vector<bool>& contributes, const column_fold& fold) {
  const shape lengths = partials.front().shape();
  const std::int64_t count = lengths.elements();
  core::array folded;
  if (count * static_cast<std::int64_t>(size_of(partials.front().dtype())) * ranks.size() <=
      few_bytes) {
    const std::vector<core::array> matrices = few_of_all(call, ranks, partials, contributes);
    ranks.together(call, [&] { eval(folded = fold(matrices)); });
    return folded.reshape(lengths);
  }

  std::vector<row_range> leaving(ranks.size());
  std::vector<std::int64_t> shares(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const row_range share{count * rank / ranks.size(), count * (rank + 1) / ranks.size()};
    shares[rank] = share.count();
    if (contributes[ranks.rank()]) leaving[rank] = share;
  }
  std::vector<std::int64_t> arriving(contributes.begin(), contributes.end());
  for (std::int64_t& elements : arriving) elements *= shares[ranks.rank()];

  if (contributes[ranks.rank()]) ranks.attempt([&] { eval(partials); });
  std::vector<core::array> matrices;
  matrices.reserve(partials.size());
  for (const core::array& partial : partials) {
    matrices.push_back(exchange(call, ranks, partial.reshape({count}), leaving, arriving)
                           .reshape({std::ranges::count(contributes, true), shares[ranks.rank()]}));
  }
  ranks.together(call, [&] { folded = fold(matrices); });
  return rows_of_all(call, ranks, folded, shares).reshape(lengths);
}

}  // namespace fusile::mpi::detail

std::uint64_t fusile::mpi::bytes_sent() { return detail::sent_so_far; }
