#pragma once

#include "structure/operation.h"
#include "structure/stages.h"

namespace renest {

/// The name says what one run of the loops inside the last sequential one computes.
NamedStage nameStage(const Stage &stage, const Region &region);

} // namespace renest
