// A temporary folder, and the programs that run in it.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace renest {

using Words = std::vector<std::string>;

class Workshop {
public:
  struct Ended {
    bool succeeded = false;
    bool timedOut = false;
    std::string output;
    std::string errors;
  };
  struct Compiler {
    bool isClang = false;
    /// The fixed part of a harness, as this compiler built it.
    std::string runtimeObject;
  };

  /// Throws UserError if no folder can be made. Only one may exist at a time.
  Workshop();
  ~Workshop() { close(); }
  Workshop(const Workshop &) = delete;
  Workshop &operator=(const Workshop &) = delete;

  std::filesystem::path newFolder();
  void write(const std::filesystem::path &file, std::string_view text) const;
  /// What every harness includes first.
  std::string entryHeader() const { return root / "entry.h"; }

  /// Runs a program without a shell. Past the limit, ends it and all that it started.
  /// `settings` are `NAME=value`. Throws Refusal if it cannot be started.
  Ended run(const Words &command, const std::string &directory, std::chrono::seconds limit,
            const Words &settings = {}) const;
  /// The same for a compiler. Throws Refusal, with its first error, if it fails.
  std::string compile(const Words &command, const std::string &directory) const;
  const Compiler &compiler(const std::string &program, const std::string &directory);

private:
  /// Removes the folder, and only then lets a signal that stops renest take effect.
  void close() const;

  std::filesystem::path root;
  int folderCount = 0;
  std::map<std::string, Compiler> compilers;
};

} // namespace renest
