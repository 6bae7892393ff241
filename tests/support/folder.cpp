#include "tests/support/folder.h"

#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <fstream>
#include <memory>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace renest::test {
namespace {

/// A file without a name, so that capturing output leaves the folder as the program left it.
class Capture {
public:
  int descriptor() const { return fileno(file_.get()); }
  std::string text() const { return readFile("/proc/self/fd/" + std::to_string(descriptor())); }

private:
  std::unique_ptr<FILE, int (*)(FILE *)> file_{std::tmpfile(), std::fclose};
};

} // namespace

Command operator+(Command head, const Command &tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

std::ostream &operator<<(std::ostream &stream, const Finished &finished) {
  return stream << "exit " << finished.status << '\n' << finished.out << finished.err;
}

std::string readFile(const std::filesystem::path &path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string renestProgram() { return RENEST_PROGRAM; }
std::filesystem::path sourceRoot() { return RENEST_SOURCE_ROOT; }

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "renest-test-XXXXXX";
  if (!mkdtemp(name.data()))
    throw std::system_error(errno, std::generic_category(), name);
  path_ = std::filesystem::canonical(name);
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void Folder::write(const std::string &name, const std::string &bytes) const {
  const std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush))
    throw std::runtime_error("cannot write " + file.string());
}

Finished Folder::run(const Command &command) const {
  Command words = command;
  std::vector<char *> arguments;
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);

  const Capture out;
  const Capture err;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, path_.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments.front(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), command.front());

  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out.text(), err.text()};
}

std::string Folder::outputOf(const Command &command) const {
  const Finished finished = run(command);
  if (finished.status == 0)
    return finished.out;
  std::ostringstream message;
  for (const std::string &word : command)
    message << word << ' ';
  message << "-> " << finished;
  throw std::runtime_error(message.str());
}

Finished Folder::renest(const Command &arguments) const {
  return run(Command{renestProgram()} + arguments);
}

} // namespace renest::test
