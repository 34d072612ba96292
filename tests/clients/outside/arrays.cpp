// A user's program, built against the installed library alone.

#include <iostream>

#include <fusile/fusile.hpp>

int main() {
  const fusile::array x = fusile::asarray({1.F, 2.F, 3.F});
  std::cout << sum(square(2 * x + 1)).item<float>() << '\n';
  try {
    static_cast<void>(x.reshape({2, 2}));
  } catch (const fusile::error& failure) {
    std::cout << "caught " << failure.what() << '\n';
  }
}
