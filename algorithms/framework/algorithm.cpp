#include "algorithms/framework/algorithm.h"

namespace indicarta {

AlgorithmResult Algorithm::execute_with_advice(RunContext& context) const {
  try {
    return execute(context);
  } catch (const InputError& error) {
    for (const ErrorAdvisor& advisor : advisors_) {
      const std::string advice = advisor(error);
      if (!advice.empty()) throw InputError(std::string(error.what()) + " " + advice);
    }
    throw;
  }
}

}  // namespace indicarta
