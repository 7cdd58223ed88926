#pragma once

#include <cstddef>
#include <random>
#include <vector>

#include "compiler/options.hpp"

namespace ingot::compiler::testing {

/// Two samples, in the range of the inputs that `run` makes.
inline Calibration::Samples noise_for(const std::vector<Calibration::Input>& inputs) {
  return {2, [inputs](std::size_t sample, std::size_t index) {
            const Calibration::Input& input = inputs[index];
            std::minstd_rand random(sample + 2);
            std::vector<float> reals(element_count(input.shape));
            Bytes bytes(reals.size());
            for (std::size_t at = 0; at < reals.size(); ++at) {
              bytes[at] = static_cast<std::byte>(random() >> 8U);
              reals[at] = static_cast<float>(bytes[at]) / 127.5F - 1;
            }
            return Calibration::Sample{"noise", input.type == Type::UInt8
                                                    ? Array{input.type, input.shape, bytes}
                                                    : Array::of(input.shape, reals)};
          }};
}

}  // namespace ingot::compiler::testing
