#include "loops/programs.hpp"

#include <cmath>
#include <random>

namespace bench {
namespace {

namespace fu = fusile;
using fu::array;
using fu::range;
using results = std::vector<array>;

std::int64_t side_of(const loop_run& run) { return std::llround(std::sqrt(run.elements)); }

array ramp(const loop_run& run) { return fu::linspace(0, 1, run.elements, run.where); }

/// Data that was loaded before the loop.
array given(const loop_run& run, const fu::shape& lengths, unsigned seed = 1) {
  fu::random::philox generator(seed);
  array values = fu::random::uniform(generator, lengths, run.where);
  fu::eval(values);
  return values;
}

results pendulum(const loop_run& run) {
  array x = ramp(run);
  array v = fu::zeros(run.elements, run.where);
  for (int turn = 0; turn < run.turns; ++turn) {
    v -= .01F * sin(x);
    x += .01F * v;
    run.checkpoint(x, v);
  }
  return {x, v};
}

results runge_kutta(const loop_run& run) {
  const auto slope = [](const array& y) { return y * (1 - y); };
  array y = ramp(run);
  for (int turn = 0; turn < run.turns; ++turn) {
    const array k1 = slope(y);
    const array k2 = slope(y + .005F * k1);
    const array k3 = slope(y + .005F * k2);
    const array k4 = slope(y + .01F * k3);
    y = y + .01F / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
    run.checkpoint(y);
  }
  return {y};
}

results paths(const loop_run& run) {
  fu::random::philox generator(7);
  array price = fu::full(run.elements, 100.F, run.where);
  array total = fu::zeros(run.elements, run.where);
  for (int turn = 0; turn < run.turns; ++turn) {
    price *= exp(.01F * fu::random::normal(generator, run.elements, run.where) - .0001F);
    total += price;
    run.checkpoint(price, total);
  }
  return {mean(maximum(total / run.turns - 100, 0))};
}

results minibatch_descent(const loop_run& run) {
  constexpr std::int64_t features = 16;
  constexpr std::int64_t batch = 32;
  const std::int64_t rows = run.elements / features;
  const array inputs = given(run, {rows, features});
  const array labels = given(run, rows, 2);
  array weights = fu::zeros(features, run.where);
  array bias = fu::zeros({}, run.where);
  for (int turn = 0; turn < run.turns; ++turn) {
    const std::int64_t first = turn * batch % (rows - batch + 1);
    const array x = inputs.slice({range(first, first + batch)});
    const array error = matmul(x, weights) + bias - labels.slice({range(first, first + batch)});
    weights -= .01F / batch * matmul(transpose(x), error);
    bias -= .01F * mean(error);
    run.checkpoint(weights, bias);
  }
  return {weights, bias};
}

/// Two layers and Adam, with the loss read on every tenth turn.
results training(const loop_run& run) {
  constexpr std::int64_t width = 16;
  const std::int64_t rows = run.elements / width;
  const array x = given(run, {rows, width});
  const array y = given(run, {rows, width}, 2);
  results weights{given(run, {width, width}, 3) - .5F, given(run, {width, width}, 4) - .5F};
  results means(2, fu::zeros({width, width}, run.where));
  results squares = means;
  for (int turn = 0; turn < run.turns; ++turn) {
    const array hidden = tanh(matmul(x, weights[0]));
    const array error = matmul(hidden, weights[1]) - y;
    const array back = matmul(error, transpose(weights[1])) * (1 - square(hidden));
    const results slopes{matmul(transpose(x), back), matmul(transpose(hidden), error)};
    for (std::size_t layer = 0; layer < 2; ++layer) {
      means[layer] = .9F * means[layer] + .1F * slopes[layer];
      squares[layer] = .99F * squares[layer] + .01F * square(slopes[layer]);
      weights[layer] -= .001F * means[layer] / (sqrt(squares[layer]) + 1e-8F);
    }
    run.checkpoint(weights[0], weights[1], means[0], means[1], squares[0], squares[1]);
    if (turn % 10 == 0) mean(square(error)).item();
  }
  return weights;
}

results jacobi_rotations(const loop_run& run) {
  const std::int64_t n = side_of(run);
  array a = given(run, {n, n});
  a = a + transpose(a);
  for (int turn = 0; turn < run.turns; ++turn) {
    const std::int64_t p = turn % n;
    const std::int64_t q = (p + 1 + turn / n % (n - 1)) % n;
    const array angle = .5F * atan2(2 * a.slice({p, q}), a.slice({q, q}) - a.slice({p, p}));
    const array c = cos(angle);
    const array s = sin(angle);
    const array row_p = a.slice({p});
    const array row_q = a.slice({q});
    a.set({p}, c * row_p - s * row_q);
    a.set({q}, s * row_p + c * row_q);
    const array column_p = a.slice({range(), p});
    const array column_q = a.slice({range(), q});
    a.set({range(), p}, c * column_p - s * column_q);
    a.set({range(), q}, s * column_p + c * column_q);
    run.checkpoint(a);
  }
  return {a};
}

results windows(const loop_run& run) {
  const array x = given(run, run.elements);
  const std::int64_t length = run.elements / 4;
  array total = fu::zeros(length, run.where);
  std::minstd_rand offsets(1);
  for (int turn = 0; turn < run.turns; ++turn) {
    const auto at = static_cast<std::int64_t>(offsets() % 40);
    total = total + x.slice({range(at, at + length)});
    run.checkpoint(total);
  }
  return {total};
}

/// With a read after so many turns, or none if that is 0.
results coin_flips(const loop_run& run, int turns_between_reads) {
  array x = fu::arange(run.elements, fu::i32, run.where);
  std::minstd_rand coin(1);
  for (int turn = 1; turn <= run.turns; ++turn) {
    x = coin() % 2 == 0 ? x + 1 : x * 3;
    run.checkpoint(x);
    if (turns_between_reads > 0 && turn % turns_between_reads == 0) sum(x).item();
  }
  return {x};
}

results rare_kicks(const loop_run& run) {
  array x = given(run, run.elements);
  std::minstd_rand dice(1);
  for (int turn = 0; turn < run.turns; ++turn) {
    x = x * .99F + .01F;
    if (dice() % 150 == 0) x = abs(x - 1);
    run.checkpoint(x);
  }
  return {x};
}

results inner_loops_of_any_length(const loop_run& run) {
  array x = given(run, run.elements);
  std::minstd_rand dice(1);
  for (int turn = 0; turn < run.turns;) {
    for (int left = 4 + static_cast<int>(dice() % 40); left > 0; --left, ++turn) {
      x = x * .99F + .01F;
      run.checkpoint(x);
    }
    max(x).item();
  }
  return {x};
}

results running_total(const loop_run& run) {
  array x = ramp(run);
  array total = fu::zeros(run.elements, run.where);
  for (int turn = 0; turn < run.turns; ++turn) {
    x = sin(x);
    total += x;
    run.checkpoint(x, total);
    fu::eval(x);
  }
  return {total};
}

results history_of_norms(const loop_run& run, bool evaluates_state) {
  array x = ramp(run);
  results history;
  for (int turn = 0; turn < run.turns; ++turn) {
    x = sin(x);
    history.push_back(vector_norm(x));
    run.checkpoint(x, history.back());
    if (evaluates_state) fu::eval(x);
  }
  return history;
}

results conjugate_gradients(const loop_run& run, bool tests_convergence) {
  const auto product = [](const array& v) { return 2.01F * v - roll(v, 1) - roll(v, -1); };
  array x = fu::zeros(run.elements, run.where);
  array r = given(run, run.elements);
  array p = r;
  array old_norm = vecdot(r, r);
  for (int turn = 0; turn < run.turns; ++turn) {
    const array along = product(p);
    const array step = old_norm / vecdot(p, along);
    x = x + step * p;
    r = r - step * along;
    const array norm = vecdot(r, r);
    run.checkpoint(x, r, norm);
    if (tests_convergence && norm.item<float>() < 0) break;
    p = r + norm / old_norm * p;
    old_norm = norm;
    run.checkpoint(p);
  }
  return {x};
}

results power_iteration(const loop_run& run) {
  const std::int64_t n = side_of(run);
  fu::random::philox generator(3);
  const array a = fu::random::normal(generator, {n, n}, run.where);
  run.checkpoint(a);
  array v = fu::ones(n, run.where);
  for (int turn = 0; turn < run.turns; ++turn) {
    v = matmul(a, v);
    v = v / vector_norm(v);
    run.checkpoint(v);
  }
  return {v};
}

results heat(const loop_run& run, bool tests_convergence) {
  const std::int64_t n = side_of(run);
  array u = given(run, {n, n});
  const range inside(1, -1);
  for (int turn = 0; turn < run.turns; ++turn) {
    array next = u;
    next.set({inside, inside},
             .25F * (u.slice({range(0, -2), inside}) + u.slice({range(2, {}), inside}) +
                     u.slice({inside, range(0, -2)}) + u.slice({inside, range(2, {})})));
    run.checkpoint(next);
    if (tests_convergence && max(abs(next - u)).item<float>() < 0) break;
    u = next;
  }
  return {u};
}

results newton(const loop_run& run) {
  const array target = given(run, run.elements);
  array x = fu::ones(run.elements, run.where);
  for (int turn = 0; turn < run.turns; ++turn) {
    const array residual = x - .5F * sin(x) - target;
    x -= residual / (1 - .5F * cos(x));
    const array error = max(abs(residual));
    run.checkpoint(x, error);
    if (error.item<float>() < 0) break;
  }
  return {x};
}

results k_means(const loop_run& run) {
  constexpr std::int64_t clusters = 8;
  const array points = given(run, {run.elements / 4, 4});
  array centres = points.slice({range(0, clusters)});
  for (int turn = 0; turn < run.turns; ++turn) {
    const array distances = sum(square(expand_dims(points, 1) - centres), {2});
    const array members = expand_dims(argmin(distances, {1}), 1) == fu::arange(clusters, run.where);
    const array weights = members.astype(fu::f32);
    centres = matmul(transpose(weights), points) / maximum(expand_dims(sum(weights, {0}), 1), 1);
    run.checkpoint(centres);
  }
  return {centres};
}

results random_walk_on_a_graph(const loop_run& run) {
  fu::random::philox generator(5);
  const array next = fu::random::integers(generator, run.elements, 0, run.elements, run.where);
  fu::eval(next);
  array rank = given(run, run.elements);
  for (int turn = 0; turn < run.turns; ++turn) {
    rank = .85F * take(rank, next) + .15F;
    run.checkpoint(rank);
  }
  return {rank};
}

results batches_from_the_host(const loop_run& run) {
  std::vector<float> batch(run.elements);
  array total = fu::zeros({}, run.where);
  for (int turn = 0; turn < run.turns; ++turn) {
    batch[turn % run.elements] = 1;
    total = total + sum(fu::asarray(batch, run.where));
    run.checkpoint(total);
  }
  return {total};
}

results vectors_with_a_total(const loop_run& run) {
  fu::device_vector<float> x(given(run, run.elements));
  fu::device_vector<float> v(given(run, run.elements, 2));
  for (int turn = 0; turn < run.turns; ++turn) {
    fu::transform(v.begin(), v.end(), x.begin(), v.begin(),
                  [](auto speed, auto angle) { return speed - .01F * sin(angle); });
    fu::transform(x.begin(), x.end(), v.begin(), x.begin(),
                  [](auto angle, auto speed) { return angle + .01F * speed; });
    run.checkpoint(x, v);
    fu::reduce(v.begin(), v.end());
  }
  return {x.array()};
}

}  // namespace

std::vector<loop_program> everyday_loops() {
  const auto with = [](auto program, auto setting) {
    return [=](const loop_run& run) { return program(run, setting); };
  };
  return {{"Pendulum", pendulum},
          {"RungeKutta", runge_kutta},
          {"Paths", paths},
          {"MinibatchDescent", minibatch_descent},
          {"Training", training},
          {"JacobiRotations", jacobi_rotations},
          {"Windows", windows},
          {"CoinFlips", with(coin_flips, 0)},
          {"CoinFlipsWithReads", with(coin_flips, 1)},
          {"CoinFlipsWithFewReads", with(coin_flips, 10)},
          {"RareKicks", rare_kicks},
          {"InnerLoopsOfAnyLength", inner_loops_of_any_length},
          {"RunningTotal", running_total},
          {"HistoryOfNorms", with(history_of_norms, false)},
          {"HistoryBesideEval", with(history_of_norms, true)},
          {"ConjugateGradients", with(conjugate_gradients, false)},
          {"ConjugateGradientsWithReads", with(conjugate_gradients, true)},
          {"PowerIteration", power_iteration},
          {"Heat", with(heat, false)},
          {"HeatWithReads", with(heat, true)},
          {"Newton", newton},
          {"KMeans", k_means},
          {"RandomWalkOnAGraph", random_walk_on_a_graph},
          {"BatchesFromTheHost", batches_from_the_host},
          {"VectorsWithATotal", vectors_with_a_total}};
}

}  // namespace bench
