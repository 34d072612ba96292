#pragma once

#include <cstdint>
#include <optional>

#include <fusile/creation.hpp>

// Discrete Fourier transforms of any length, as in the Python array API standard. All are lazy.
//
// They work in `c128` for `f64`, `c128` and integers of over 16 bits, and else in `c64`. Given a
// length `n`, or one in `lengths` for each axis, the input is first cut or padded with zeros.
namespace fusile::fft {

/// Which direction is divided by the length. With `ortho`, both are by its root.
enum class norm : std::uint8_t { backward, ortho, forward };

using length = std::optional<std::int64_t>;

array fft(const array& x, length n = {}, int axis = -1, norm scaling = {});
array ifft(const array& x, length n = {}, int axis = -1, norm scaling = {});

/// The first `n / 2 + 1` frequencies of a real array, of which the others are conjugates.
array rfft(const array& x, length n = {}, int axis = -1, norm scaling = {});

/// The real array of length `n` that has these frequencies. By default `n` is even.
array irfft(const array& x, length n = {}, int axis = -1, norm scaling = {});

/// The `n` real frequencies of a signal with Hermitian symmetry, from its first half; and back.
array hfft(const array& x, length n = {}, int axis = -1, norm scaling = {});
array ihfft(const array& x, length n = {}, int axis = -1, norm scaling = {});

/// Along several axes: by default all, or the last as many as there are `lengths`. The real forms
/// halve the last of them.
array fftn(const array& x, const shape& lengths = {}, const axes& along = all_axes,
           norm scaling = {});
array ifftn(const array& x, const shape& lengths = {}, const axes& along = all_axes,
            norm scaling = {});
array rfftn(const array& x, const shape& lengths = {}, const axes& along = all_axes,
            norm scaling = {});
array irfftn(const array& x, const shape& lengths = {}, const axes& along = all_axes,
             norm scaling = {});

/// The same, by default along the last two axes.
array fft2(const array& x, const shape& lengths = {}, const axes& along = {-2, -1},
           norm scaling = {});
array ifft2(const array& x, const shape& lengths = {}, const axes& along = {-2, -1},
            norm scaling = {});
array rfft2(const array& x, const shape& lengths = {}, const axes& along = {-2, -1},
            norm scaling = {});
array irfft2(const array& x, const shape& lengths = {}, const axes& along = {-2, -1},
             norm scaling = {});

/// Moves the frequency zero to the middle of each of the axes, and back.
array fftshift(const array& x, const axes& along = all_axes);
array ifftshift(const array& x, const axes& along = all_axes);

}  // namespace fusile::fft

namespace fusile::detail {
array frequencies(std::int64_t n, double spacing, bool is_real, const placement& options);
}

namespace fusile::fft {

/// The frequency of each result of `fft` for `n` samples that lie `spacing` apart; `f32` by
/// default.
template <creation_option... Options>
array fftfreq(detail::integer n, double spacing, const Options&... options) {
  return detail::frequencies(n.value, spacing, /*is_real=*/false, detail::placement(options...));
}

template <creation_option... Options>
array fftfreq(detail::integer n, const Options&... options) {
  return fftfreq(n, 1.0, options...);
}

/// The same for `rfft`.
template <creation_option... Options>
array rfftfreq(detail::integer n, double spacing, const Options&... options) {
  return detail::frequencies(n.value, spacing, /*is_real=*/true, detail::placement(options...));
}

template <creation_option... Options>
array rfftfreq(detail::integer n, const Options&... options) {
  return rfftfreq(n, 1.0, options...);
}

}  // namespace fusile::fft
