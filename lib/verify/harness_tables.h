#pragma once

#include "frontend/inputs.h"
#include "verify/subject.h"

#include "llvm/ADT/StringRef.h"

namespace renest {

/// What `--size` gives.
using Sizes = std::map<std::string, int64_t>;

/// Whether `name` is the knob's own, or its last part: `window` for `layer->window`.
bool namesKnob(llvm::StringRef name, const inputs::Knob &knob);

/// The text that runtime/tables.c reads. Throws Refusal if the runtime has no room for it.
std::string harnessTables(const Subject &subject, const inputs::Context &context,
                          const Sizes &sizes);

} // namespace renest
