#include "driver/output.h"

#include "driver/diagnostics.h"
#include "driver/exports.h"
#include "rewrite/line_directives.h"

#include <iostream>

namespace renest {
namespace {

void print(const Target &target, const Options &options) {
  const std::string &old = target.source->text;
  const std::string text =
      applyEdits(old, options.lineDirectives ? withLineDirectives(*target.source, target.edits(),
                                                                  options.paths.front())
                                             : target.edits());
  if (options.output.empty())
    return writeStandardOutput(text);
  const bool isInput = realPath(options.output) == target.path;
  writeFile(options.output, text, isInput ? std::optional<std::string_view>(old) : std::nullopt);
  if (!options.depfile.empty())
    writeFile(options.depfile, depfile(target, options));
}

std::string report(const Targets &targets, const Options &options) {
  return options.report == ReportFormat::Json    ? jsonReport(targets, options)
         : options.report == ReportFormat::Sarif ? sarifReport(targets, options)
                                                 : textReport(targets, options);
}

} // namespace

void protectInputs(const Targets &targets, const Options &options) {
  for (const std::string &given : {options.reportFile, options.fixesFile, options.depfile}) {
    const std::string path = given.empty() ? "" : realPath(given);
    for (const Target &target : targets)
      if (path == target.path)
        throw UserError("`" + given + "` is one of the sources, and would be overwritten");
  }
}

void writeResult(const Target &target, const Options &options) {
  for (const Finding &finding : target.findings)
    if (finding.status == Finding::Failed && finding.isDemanded)
      throw UserError(finding.reason->what(), target.source->locate(finding.span.begin),
                      finding.reason->notes);
  const TextEdits edits = target.edits();
  if (options.mode == Mode::Print && options.writes())
    print(target, options);
  else if (options.mode == Mode::InPlace && !edits.empty())
    writeFile(target.path, applyEdits(target.source->text, edits), target.source->text);
}

void writeReports(const Targets &targets, const Options &options) {
  for (const Target &target : targets)
    if (options.mode == Mode::Diff && !target.findings.empty())
      writeStandardOutput(unifiedDiff(FilePath(shownPath(target.path)).relative_path(),
                                      target.source->text, target.edits()));
  if (options.printsReport())
    writeStandardOutput(report(targets, options));
  std::cerr << diagnostics(targets, options);
  if (!options.reportFile.empty())
    writeFile(options.reportFile, report(targets, options));
  if (!options.fixesFile.empty())
    writeFile(options.fixesFile, fixesYaml(targets, options));
}

} // namespace renest
