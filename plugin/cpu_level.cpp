// The probe library. It is built for the baseline CPU, and tells the loader which builds of the plugin can run.

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>

/// Returns 3 if the CPU supports x86-64-v3, and 1 otherwise.
extern "C" __declspec(dllexport) int indicarta_cpu_level() {
  return IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE) ? 3 : 1;
}

#else

/// Returns 4 if the CPU supports x86-64-v4, 3 if it supports x86-64-v3, and 1 otherwise.
extern "C" __attribute__((visibility("default"))) int indicarta_cpu_level() {
#ifdef __x86_64__
  __builtin_cpu_init();
  const bool has_v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool has_avx512 =
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (has_v3) return has_avx512 ? 4 : 3;
#endif
  return 1;
}

#endif
