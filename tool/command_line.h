// The one table of options. Help, the man page and the completions are all made from it.
#pragma once

#include "driver/options.h"

namespace renest {

struct OptionInfo {
  std::string group;
  /// With their dashes; the long one last.
  std::vector<std::string> names;
  /// Empty for a flag.
  std::string valueName;
  std::vector<std::string> choices;
  std::string description;
};

struct CommandLine {
  Options options;
  /// What to print instead of running: help, the version, the rules, the man page.
  std::optional<std::string> answer;
};

/// Throws UserError.
CommandLine parseCommandLine(std::vector<std::string> arguments);

} // namespace renest
