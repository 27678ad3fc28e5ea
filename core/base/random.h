#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <numbers>
#include <utility>

#include "core/base/matrix.h"

namespace indicarta {

using Seed = std::uint64_t;

/// Hashes `value` with the output function of SplitMix64 (Steele, Lea and Flood 2014).
[[nodiscard]] constexpr std::uint64_t mix_splitmix64(std::uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

/// Returns the seed of the independent random stream with the index `stream`.
[[nodiscard]] constexpr Seed derive_seed(Seed seed, std::uint64_t stream) {
  return mix_splitmix64(mix_splitmix64(seed) ^ stream);
}

/// The generator xoshiro256++ (Blackman and Vigna 2021). It has its own distributions, because those of <random> differ
/// between standard libraries. Seeding takes nanoseconds, so each parallel task can have its own `stream`.
class Random {
 public:
  explicit Random(Seed seed, std::uint64_t stream = 0) {
    seed = derive_seed(seed, stream);
    for (auto& word : state_) {
      seed = mix_splitmix64(seed);
      word = seed;
    }
  }

  /// Returns 64 random bits.
  std::uint64_t next_bits() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  /// Returns a uniform variate in [0, 1).
  double next_uniform() { return static_cast<double>(next_bits() >> 11) * 0x1p-53; }
  /// Returns a uniform integer in [0, `count`), with a relative bias of at most `count` / 2^53.
  Index next_index(Index count) { return static_cast<Index>(next_uniform() * static_cast<double>(count)); }
  /// Returns a standard normal variate, by the Box-Muller transform.
  double next_normal() {
    const double radius = std::sqrt(-2 * std::log(1 - next_uniform()));
    return radius * std::cos(2 * std::numbers::pi * next_uniform());
  }
  /// Permutes `items` uniformly, by the Fisher-Yates algorithm.
  template <typename Items>
  void shuffle(Items& items) {
    for (Index i = std::ssize(items); i > 1; --i) {
      const Index j = next_index(i);
      std::swap(items[i - 1], items[j]);
    }
  }

 private:
  std::array<std::uint64_t, 4> state_{};
};

}  // namespace indicarta
