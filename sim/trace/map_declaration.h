// The `tensormap` declaration. It checks the statement's shape; whether the driver would accept it is the machine's
// call.
#pragma once

#include "sim/trace/operands.h"

namespace tmasim::trace {

inline constexpr std::string_view kMapForm =
    "NAME base= dtype= dims= [strides=] [box=] [swizzle=] [element_strides=] [interleave=] [l2_promotion=] [oob_fill=] "
    "[mode=] [lower=] [upper=] [channels=] [pixels=]";

TensorMap read_tensor_map(Operands& operands);

}  // namespace tmasim::trace
