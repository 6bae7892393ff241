// `.renest.yaml`.
#pragma once

#include "driver/files.h"
#include "driver/options.h"
#include "plan/options.h"
#include "support/permissions.h"

#include <map>

namespace renest {

struct Config {
  /// Empty if there is no such file.
  std::string path;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  Tuning tuning;
  /// By function name.
  std::map<std::string, std::string> recipes;

  bool excludes(const FilePath &fileOrFolder) const;
  bool admits(const FilePath &file) const;
  /// Flags win over the file, and the file over the defaults.
  PlanOptions planOptions(const Tuning &flags) const;
  /// Flags win over what the nest's old block records, which adds to the file. Throws UserError.
  Permissions permissions(const Tuning &flags, const Permissions &recorded = {}) const;
  /// What is in effect, as YAML that can be read back.
  std::string dump(const Tuning &flags) const;
};

/// The limits of each number of the machine model, and its key, which is also its flag.
struct MachineSetting {
  const char *key;
  const char *meaning;
  std::optional<int64_t> Tuning::*given;
  int64_t Machine::*value;
  int64_t least;
  int64_t most;
};

const std::vector<MachineSetting> &machineSettings();

/// Throws UserError.
Config parseConfig(const std::string &path, const std::string &text);

class ConfigCache {
public:
  /// The nearest one from this folder upward. Throws UserError.
  const Config &forFolder(const FilePath &folder);

private:
  std::map<std::string, Config> byPath;
};

} // namespace renest
