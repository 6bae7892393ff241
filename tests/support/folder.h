// A temporary folder, and programs run in it without a shell.
#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

namespace renest::test {

using Command = std::vector<std::string>;

Command operator+(Command head, const Command &tail);

struct Finished {
  /// The exit status, or 128 plus the signal that ended the program.
  int status = 0;
  std::string out;
  std::string err;
};

std::ostream &operator<<(std::ostream &stream, const Finished &finished);

std::string readFile(const std::filesystem::path &path);

/// The renest that was built with these tests, and the root of its sources.
std::string renestProgram();
std::filesystem::path sourceRoot();

class Folder {
public:
  Folder();
  ~Folder();
  Folder(const Folder &) = delete;
  Folder &operator=(const Folder &) = delete;

  /// A real, absolute path.
  const std::filesystem::path &path() const { return path_; }
  /// Writes exactly these bytes, and makes the folders on the way.
  void write(const std::string &name, const std::string &bytes) const;
  std::string read(const std::string &name) const { return readFile(path_ / name); }
  bool has(const std::string &name) const { return std::filesystem::exists(path_ / name); }

  /// Runs a program with this as its working folder. Start with `env` to set variables.
  Finished run(const Command &command) const;
  /// Returns the standard output. Throws, with the program's messages, unless it exits with 0.
  std::string outputOf(const Command &command) const;
  Finished renest(const Command &arguments) const;

private:
  std::filesystem::path path_;
};

} // namespace renest::test
