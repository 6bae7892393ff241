#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace renest {

/// A place in the text that was parsed. Lines and columns count from 1; line 0 means nowhere.
struct Location {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

struct Note {
  Location where;
  std::string text;
};

/// A message for the user, in the user's words. Without a place, it is about the whole nest.
class Problem : public std::runtime_error {
public:
  explicit Problem(const std::string &message, Location where = {}, std::vector<Note> notes = {})
      : std::runtime_error(message), where(std::move(where)), notes(std::move(notes)) {}

  Location where;
  std::vector<Note> notes;
};

/// Why a nest is left alone. The run goes on.
class Refusal : public Problem {
public:
  using Problem::Problem;
};

/// The user asked for something malformed or illegal. The file is not written.
class UserError : public Problem {
public:
  using Problem::Problem;
};

} // namespace renest
