// Which files a compile command may read, told from `#include` lines alone. That is far cheaper
// than parsing, and errs only by naming too many.
#pragma once

#include "frontend/nest.h"

#include <map>
#include <set>

namespace renest {

struct Includes {
  /// Real paths, without the file that is compiled.
  std::set<std::string> files;
  /// A macro names a file, so any other may be read as well.
  bool isOpenEnded = false;
};

/// Whether the file lies where this command looks for system headers.
bool isSystemHeader(const std::string &file, const ParseRequest &command);

class IncludeScanner {
public:
  Includes scan(const ParseRequest &command);

private:
  /// What follows each `#include`, with its opening quote or bracket.
  const std::vector<std::string> &namesIn(const std::string &file);
  /// Empty if there is no such file.
  const std::string &resolve(const std::string &path);

  std::map<std::string, std::vector<std::string>> names;
  std::map<std::string, std::string> realPaths;
};

} // namespace renest
