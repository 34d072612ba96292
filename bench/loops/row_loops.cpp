#include <random>

#include "loops/programs.hpp"

namespace bench {
namespace {

namespace fu = fusile;
using fu::array;
using results = std::vector<array>;

array table_for(const loop_run& run, fu::dtype type = fu::f32) {
  fu::random::philox generator(1);
  array values =
      (100 * fu::random::uniform(generator, {run.turns, run.elements}, run.where)).astype(type);
  fu::eval(values);
  return values;
}

/// `change(first, last)` for each row of one vector.
template <class Change>
auto for_each_row(Change change) {
  return [=](const loop_run& run) -> results {
    fu::device_vector<float> v(table_for(run).reshape(-1));
    for (int row = 0; row < run.turns; ++row) {
      change(v.begin() + row * run.elements, v.begin() + (row + 1) * run.elements);
      run.checkpoint(v);
    }
    return {v.array()};
  };
}

results append(const loop_run& run, bool reserves, bool is_from_host) {
  const std::vector<float> on_host(run.elements, 1);
  fu::device_vector<float> chunk(fu::asarray(on_host, run.where));
  fu::device_vector<float> all(fu::zeros(0, run.where));
  if (reserves) all.reserve(run.turns * run.elements);
  for (int row = 0; row < run.turns; ++row) {
    if (is_from_host) {
      all.insert(all.end(), on_host.begin(), on_host.end());
    } else {
      fu::transform(chunk.begin(), chunk.end(), chunk.begin(), [](auto x) { return x + 1; });
      all.insert(all.end(), chunk.begin(), chunk.end());
    }
    run.checkpoint(all, chunk);
  }
  return {all.array()};
}

results grow_and_fill(const loop_run& run) {
  fu::device_vector<float> all(fu::zeros(0, run.where));
  for (int row = 0; row < run.turns; ++row) {
    all.resize(all.size() + run.elements);
    fu::sequence(all.end() - run.elements, all.end(), static_cast<float>(row));
    fu::reduce(all.end() - run.elements, all.end());
  }
  return {all.array()};
}

results smooth_rows(const loop_run& run) {
  array x = table_for(run);
  array s = fu::zeros(run.elements, run.where);
  for (int row = 0; row < run.turns; ++row) {
    s = s * .5F + x.slice({row});
    x.set({row}, s);
    run.checkpoint(x, s);
  }
  return {x};
}

results from_the_row_before(const loop_run& run) {
  array x = table_for(run);
  for (int row = 1; row < run.turns; ++row) {
    x.set({row}, .5F * (x.slice({row - 1}) + x.slice({row})));
    run.checkpoint(x);
  }
  return {x};
}

results record_states(const loop_run& run) {
  array states = fu::zeros({run.turns, run.elements}, run.where);
  array x = fu::linspace(0, 1, run.elements, run.where);
  for (int row = 0; row < run.turns; ++row) {
    x = sin(x);
    states.set({row}, x);
    run.checkpoint(states, x);
  }
  return {states};
}

results stack_states(const loop_run& run) {
  results states;
  array x = fu::linspace(0, 1, run.elements, run.where);
  for (int row = 0; row < run.turns; ++row) {
    states.push_back(x = sin(x));
    run.checkpoint(x);
  }
  return {stack(states)};
}

results swap_rows(const loop_run& run, bool reads) {
  array x = table_for(run);
  std::minstd_rand dice(1);
  for (int row = 0; row < run.turns; ++row) {
    const auto other = static_cast<int>(dice() % run.turns);
    const array first = x.slice({row});
    const array second = x.slice({other});
    x.set({row}, second);
    x.set({other}, first);
    run.checkpoint(x);
    if (reads) x.slice({row, 0}).item();
  }
  return {x};
}

results normalise_rows(const loop_run& run) {
  array x = table_for(run);
  results norms;
  for (int row = 0; row < run.turns; ++row) {
    norms.push_back(vector_norm(x.slice({row})));
    x.set({row}, sort(x.slice({row})) / norms.back());
    run.checkpoint(x, norms.back());
  }
  return {stack(norms), x};
}

results results_on_views(const loop_run& run, bool reduces) {
  const array x = table_for(run);
  results each;
  for (int row = 0; row < run.turns; ++row) {
    each.push_back(reduces ? sum(square(x.slice({row}))) : x.slice({row}) * row);
    run.checkpoint(each.back());
  }
  return each;
}

results scatter_a_few(const loop_run& run, fu::dtype type, fu::reduction how) {
  array x = table_for(run, type).reshape(-1);
  std::minstd_rand dice(1);
  std::vector<std::int64_t> indices(8);
  for (int turn = 0; turn < run.turns; ++turn) {
    for (std::int64_t& index : indices) index = static_cast<std::int64_t>(dice() % x.size());
    x = scatter_reduce(x, fu::asarray(indices, run.where), 1, how);
    run.checkpoint(x);
  }
  return {x};
}

}  // namespace

std::vector<loop_program> row_loops() {
  const auto with = [](auto program, auto... settings) {
    return [=](const loop_run& run) { return program(run, settings...); };
  };
  const auto halve = [](auto first, auto last) {
    fu::transform(first, last, first, [](auto x) { return x / 2; });
  };
  return {{"TransformRows", for_each_row(halve)},
          {"SortRows", for_each_row([](auto first, auto last) { fu::sort(first, last); })},
          {"ScanRows",
           for_each_row([](auto first, auto last) { fu::inclusive_scan(first, last, first); })},
          {"ReverseRows", for_each_row([](auto first, auto last) { fu::reverse(first, last); })},
          {"CentreRows", for_each_row([](auto first, auto last) {
             const float middle = fu::reduce(first, last) / static_cast<float>(last - first);
             fu::transform(first, last, first, [=](auto x) { return x - middle; });
           })},
          {"Append", with(append, false, false)},
          {"AppendAfterReserve", with(append, true, false)},
          {"AppendFromTheHost", with(append, false, true)},
          {"GrowAndFill", grow_and_fill},
          {"SmoothRows", smooth_rows},
          {"FromTheRowBefore", from_the_row_before},
          {"RecordStates", record_states},
          {"StackStates", stack_states},
          {"SwapRows", with(swap_rows, false)},
          {"SwapRowsWithReads", with(swap_rows, true)},
          {"NormaliseRows", normalise_rows},
          {"MapsOfViews", with(results_on_views, false)},
          {"SumsOfViews", with(results_on_views, true)},
          {"ScatterFloatSums", with(scatter_a_few, fu::f32, fu::reduction::sum)},
          {"ScatterIntegerSums", with(scatter_a_few, fu::i32, fu::reduction::sum)},
          {"ScatterMinima", with(scatter_a_few, fu::i32, fu::reduction::min)}};
}

}  // namespace bench
