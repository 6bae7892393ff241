// The user's files, with both versions of a nest added as functions that the harness can call.
#pragma once

#include "frontend/inputs.h"
#include "verify/subject.h"

#include <filesystem>

namespace renest {

struct HarnessFile {
  std::filesystem::path path;
  std::string text;
};

/// Copies, to go under `folder`, of the nest's file and of those that lead to it. The translation
/// unit comes first. Throws Refusal.
std::vector<HarnessFile> harnessFiles(const Subject &subject, const inputs::Context &context,
                                      const std::filesystem::path &folder);

} // namespace renest
