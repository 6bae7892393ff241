// From checked schedules to the code that stands above a nest.
#pragma once

#include "codegen/guard.h"

namespace renest {

/// The guard and the loops for one schedule.
struct Version {
  std::vector<std::string> staticTests;
  std::vector<std::string> head;
  Lines lines;
  std::vector<std::string> buildConditions;
  bool bails = false;
  /// Those of the permissions that it needs.
  Permissions uses;
  /// Statements that keep the user's variables in use once the original is gone.
  Lines keepsakes;

  bool needsOriginal() const { return bails || !head.empty() || !staticTests.empty(); }
};

Version printVersion(const CheckedSchedule &schedule, SizeTest sizeTest, const std::string &label);

/// Tries the versions in order, and then the original. With `mayReplace`, a version that tests
/// nothing stands alone.
Code assemble(const std::vector<Version> &versions, const Dialect &dialect,
              const std::string &label, bool mayReplace);

} // namespace renest
