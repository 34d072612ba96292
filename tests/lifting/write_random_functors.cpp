// Writes tests of functors with seeded random control flow, each compared with its native run.
// Usage: fusile-write-random-functors FIRST_SEED END_SEED FILE

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <random>
#include <string>

namespace {

class writer {
 public:
  explicit writer(unsigned seed) : random_(seed + 1) { random_.discard(4); }

  std::string statements(int depth, bool is_in_loop) {
    std::string text;
    for (unsigned count = 2 + below(2); count > 0; --count)
      text += statement(depth, is_in_loop) + '\n';
    return text;
  }

 private:
  unsigned below(unsigned end) { return random_() / 16 % end; }
  char variable() { return "abc"[below(3)]; }

  /// Its parts are drawn in order, which a call's arguments would not be.
  std::string filled(std::string_view pattern, int depth, bool is_in_loop = false) {
    const std::string name = fmt::format("n{}", names_++);
    std::string text;
    for (const char next : pattern) {
      switch (next) {
        case 'E': text += expression(depth - 1); break;
        case 'C': text += condition(); break;
        case 'S': text += statements(depth - 1, is_in_loop); break;
        case 'L': text += statements(depth - 1, /*is_in_loop=*/true); break;
        case 'V': text += variable(); break;
        case 'K': text += fmt::format("{}U", 1 + below(9)); break;
        case 'N': text += name; break;
        default: text += next;
      }
    }
    return text;
  }

  std::string expression(int depth) {
    constexpr std::array leaves{"V", "V", "K", "k", "*p", "t[V % 5]", "table[V % 32]", "q[V % 7]"};
    constexpr std::array forms{"(E + E)",
                               "(E - E)",
                               "(E * E)",
                               "(E ^ V)",
                               "(E >> K)",
                               "(E / (V | 1))",
                               "(C ? E : E)",
                               "unsigned(int(E) % 7)",
                               "unsigned(short(E) >> 2)",
                               "unsigned(E * 77777777777 >> 20)",
                               "unsigned(float(E % 999) * 0.5f)",
                               "std::min<unsigned>(E, E)"};
    return depth <= 0 ? filled(leaves.at(below(leaves.size())), 0)
                      : filled(forms.at(below(forms.size())), depth);
  }

  std::string condition() {
    constexpr std::array forms{"E % 3 == 0", "E < V + 1",        "(E & K) != 0",
                               "int(E) > 5", "(V % 2 && E % 5)", "(E < 99 || V % 4 == 1)"};
    return filled(forms.at(below(forms.size())), 1);
  }

  std::string statement(int depth, bool is_in_loop) {
    constexpr std::array simple{"V = E + 1;",
                                "V += E;",
                                "V ^= E + 1;",
                                "t[V % 5] += E;",
                                "*p += E;",
                                "p = C ? &b : t + V % 5;",
                                "q = C ? first : second + V % 9;",
                                "if (C && C) return E;",
                                "if (C) break;",
                                "if (C) continue;"};
    constexpr std::array nested{
        "if (C) {S}",
        "if (C) {S} else {S}",
        "for (unsigned N = 0, eN = E % 5; N < eN; ++N) {V += N; L}",
        "{ unsigned N = 0; while (C && N++ < 3) {L} }",
        "{ unsigned N = 0; do {L} while (++N < 4 && C); }",
        "for (const unsigned* N = q; N != q + 3; ++N) {V += *N; if (C) break;}",
        "switch (V % 5) { case 0: {S} case 1: {S} break; case 3: V++; break; default: {S} }",
        "{ for (unsigned N = 0; N < V % 4 && N < 4; ++N) { {L} if (C) goto gN; } V += 3; gN:; }"};
    if (depth > 0 && below(3) != 0)
      return filled(nested.at(below(nested.size())), depth, is_in_loop);
    return filled(simple.at(below(simple.size() - (is_in_loop ? 0 : 2))), 3);
  }

  std::minstd_rand random_;
  unsigned names_ = 0;
};

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) return 2;
  std::ofstream file(arguments[3]);
  file << "#include \"random_functor.hpp\"\n#pragma clang diagnostic ignored \"-Wall\"\n";
  for (int seed = std::stoi(arguments[1]); seed < std::stoi(arguments[2]); ++seed) {
    file << fmt::format("RANDOM_FUNCTOR({}, {})\n", seed,
                        writer(seed).statements(2 + seed % 2, /*is_in_loop=*/false));
  }
  return file.flush() ? 0 : 1;
}
