// Ingot's interpreter: all that a program needs to run a plan from `ingot compile`.
//
//     const char* classify(ingot::Span<const std::byte> plan, ingot::Span<std::byte> arena,
//                          ingot::Span<const float> features, float& score) {
//       auto net = ingot::Interpreter<>::open(plan, arena);
//       if (!net) { return "the plan does not open"; }
//       const ingot::TensorView values{ingot::Type::Float32, net->plan().input(0).shape,
//                                      features.data(), features.size() * sizeof(float)};
//       if (!net->set_input("features", values) || !net->run()) { return "the run failed"; }
//       const auto scores = net->output<float>("scores");
//       if (!scores) { return "there is no such output"; }
//       score = (*scores)[0];
//       return nullptr;
//     }
//
// It uses no heap, exceptions, RTTI, static constructors or mutable globals, and takes its kernels
// from the flags that it is compiled with. INGOT_PORTABLE leaves out SIMD, and so xsimd.
//
// The headers in this folder and in vision/ are the interface. What lies in detail/, and in the
// namespaces `detail` and `internal`, may change in any release. INGOT_PER_BUILD only affects the
// name by which the linker knows a function.
#pragma once

#include "ingot/frame.hpp"
#include "ingot/interpreter.hpp"
#include "ingot/kernels.hpp"
#include "ingot/plan.hpp"
#include "ingot/region.hpp"
#include "ingot/run.hpp"
#include "ingot/run_options.hpp"
#include "ingot/span.hpp"
#include "ingot/status.hpp"
#include "ingot/tensor.hpp"
#include "ingot/type.hpp"
