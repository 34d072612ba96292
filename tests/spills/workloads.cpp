#include "workloads.hpp"

#include <fusile/fusile.hpp>

#include "matrices/library.hpp"
#include "ops/nodes.hpp"
#include "ops/primitives.hpp"

namespace fusile_test {
namespace {

namespace fu = fusile;

constexpr std::int64_t many = 1 << 22;

fu::array data(const fu::shape& lengths, fu::dtype type) {
  return fu::from_bytes(std::vector<std::byte>(lengths.elements() * size_of(type)), lengths, type);
}

/// The public functions would read results, which a device that runs nothing does not give.
void factorise_panels(fu::dtype type) {
  using enum fu::graph::routine;
  for (const std::int64_t rows : {8, 4096}) {
    const fu::array a = data({1, rows, 8}, type);
    const auto run = [&](fu::graph::routine name, const std::vector<fu::array>& inputs,
                         const std::vector<fu::graph::output>& other = {}) {
      fu::eval(fu::matrices::call_panel_kernel("spills", name, inputs, a.shape(), other));
    };
    run(cholesky_panel, {a});
    if (rows == 8) run(substitution, {a, a});
    run(lu_panel, {a}, {{rows, fu::i32}});
    run(qr_panel, {a});
    run(jacobi_sweeps, {a}, {{rows / 2, fu::boolean}});
  }
}

template <class T>
void sort_by_comparator() {
  fu::device_vector<T> keys(data({many}, fu::dtype_of<T>));
  fu::sort(keys.begin(), keys.end(), [](auto a, auto b) { return a * a < b * b; });
  fu::eval(keys);
}

template <class T>
void reduce_in_order() {
  using pair = std::tuple<T, T>;
  const auto compose = fu::detail::trace<pair, pair>("reduce", [](auto first, auto second) {
    const auto [a, b] = first;
    const auto [c, d] = second;
    return std::make_tuple(a * c, b * c + d);
  });
  const fu::array x = data({many}, fu::dtype_of<T>);
  fu::detail::evaluate(fu::ops::scan_total("reduce", {{x, x + 1}, compose.function.get()}));
}

template <class T>
void sum_by_key() {
  const fu::device_vector<int> keys(data({many}, fu::i32));
  const fu::device_vector<T> values(data({many}, fu::dtype_of<T>));
  fu::device_vector<T> sums(many);
  fu::inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), sums.begin());
  fu::eval(sums);
}

void multiply(std::int64_t rows, std::int64_t columns, fu::dtype type) {
  fu::eval(matmul(data({rows, 64}, type), data({64, columns}, type)));
}

template <class T>
void add_workloads(std::vector<workload>& all) {
  static constexpr fu::dtype type = fu::dtype_of<T>;
  const auto add = [&](const std::string& name, std::function<void()> run) {
    all.push_back({name + '-' + to_string(type), std::move(run)});
  };
  const auto line = [] { return data({many}, type); };
  const auto square = [] { return data({2048, 2048}, type); };

  add("saxpy", [=] { fu::eval(2 * line() + line()); });
  add("maths", [=] { fu::eval(exp(line()) * sin(line())); });
  add("transpose", [=] { fu::eval(transpose(square()) + square()); });
  add("sum", [=] { fu::eval(sum(line())); });
  add("sum-columns", [=] { fu::eval(sum(square(), {0})); });
  add("deviation", [=] { fu::eval(stddev(line())); });
  add("argmax", [=] { fu::eval(argmax(square(), {1})); });
  add("softmax", [=] {
    const fu::array x = square();
    const fu::array powers = exp(x - max(x, {1}, fu::keepdims));
    fu::eval(powers / sum(powers, {1}, fu::keepdims));
  });
  add("short-softmax", [] {
    const fu::array x = data({4096, 1000}, type);
    const fu::array powers = exp(x - max(x, {1}, fu::keepdims));
    fu::eval(powers / sum(powers, {1}, fu::keepdims));
  });
  add("nearest-centre", [] {
    fu::eval(argmin(sum(fu::square(data({65536, 1, 16}, type) - data({64, 16}, type)), {2}), {1}));
  });
  add("scatter-sum", [=] {
    fu::eval(scatter_reduce(data({1000}, type), data({many}, fu::i32), line(), fu::reduction::sum));
  });
  add("row-sort", [] { fu::eval(argsort(data({4096, 1000}, type))); });
  add("scan", [=] { fu::eval(cumulative_sum(line())); });
  add("scan-by-key", sum_by_key<T>);
  add("ordered-reduce", reduce_in_order<T>);
  add("filter", [=] {
    const fu::array x = line();
    fu::ops::compact("filter", {.payload = {x}}, x > 0);
  });
  add("partition", [=] {
    const fu::array x = line();
    fu::ops::partition("partition", {.payload = {x}}, x > 0);
  });
  add("short-sort", [] { fu::eval(fu::sort(data({500}, type))); });
  add("sort", [=] { fu::eval(fu::sort(line())); });
  add("argsort", [=] { fu::eval(argsort(line())); });
  add("comparator-sort", sort_by_comparator<T>);
  add("large-product", [] { multiply(8192, 8192, type); });
  add("medium-product", [] { multiply(2048, 1024, type); });
  add("small-product", [] { multiply(128, 128, type); });
  add("tall-product", [] { multiply(65536, 32, type); });
  add("odd-product", [] { multiply(8191, 8191, type); });
  add("fft", [] {
    const fu::array x = data({4096, 1000}, type);
    fu::eval(fu::fft::fft2(make_complex(x, x)));
  });
  add("long-fft", [] {
    const fu::array x = data({1 << 20}, type);
    fu::eval(fu::fft::fft(make_complex(x, x)));
  });
  add("panels", [] { factorise_panels(type); });
  add("complex-panels", [] { factorise_panels(result_type(type, fu::c64)); });
  add("sparse-product", [] {
    const fu::array whole = data({many + 1}, fu::i32);
    std::vector<fu::graph::view> inputs;
    for (const fu::array& input : {data({many}, type), whole, whole, data({many}, type)})
      inputs.push_back(input.state().values);
    fu::eval(fu::ops::add_array("matmul", whole.device(),
                                fu::graph::library_call{fu::graph::routine::sparse_product}, many,
                                type, inputs));
  });
  add("normal", [] {
    fu::random::philox generator;
    fu::eval(fu::random::normal(generator, {many}, 0, 1, type));
  });
}

}  // namespace

std::vector<workload> everyday_workloads() {
  std::vector<workload> all;
  add_workloads<float>(all);
  add_workloads<double>(all);
  all.push_back({"large-product-f16", [] { multiply(8192, 8192, fu::f16); }});
  all.push_back({"scan-i64", [] { fu::eval(cumulative_sum(data({many}, fu::i64))); }});
  all.push_back({"sort-u8", [] { fu::eval(fu::sort(data({many}, fu::u8))); }});
  all.push_back({"histogram", [] {
                   fu::eval(fu::ops::scatter("histogram", data({256}, fu::u32),
                                             data({many}, fu::i64), data({many}, fu::u32),
                                             fu::graph::scatter_mode::add));
                 }});
  all.push_back({"mtgp32", [] {
                   fu::random::mtgp32 generator;
                   fu::eval(fu::random::uniform(generator, {many}));
                 }});
  return all;
}

}  // namespace fusile_test
