#include "codegen/loop_writer.h"

#include "support/text.h"

namespace renest {

Poly LoopWriter::variable(const std::string &wanted) {
  std::string key;
  names_.fresh(wanted, &key);
  return Poly::variable(key);
}

Lines LoopWriter::loop(const std::string &wanted, const Range &range, const Poly &step,
                       const Body &body) {
  if (range.end - range.first == step)
    return body(range.first);
  const Vocabulary::Scope scope(names_);
  const Poly counter = variable(wanted);
  const std::string name = text(counter);
  return {{.kind = Line::For,
           .text = name + " = " + text(range.first) + "; " + name + " < " +
                   scalars_.indices.print(range.end).at(Text::Sum) + "; " + name +
                   (step == 1 ? "++" : " += " + text(step)),
           .name = name,
           .type = names_.word("offset"),
           .body = body(counter)}};
}

Lines LoopWriter::unrolled(const std::string &wanted, const Poly &count, const Body &body) {
  const Vocabulary::Scope scope(names_);
  const Poly counter = variable(wanted);
  const std::string name = text(counter);
  const std::string end = text(count);
  return {scalars_.unrolledLoop(name, end, count.constant().value_or(width_.mostLanes()),
                                body(counter))};
}

Poly LoopWriter::local(const std::string &wanted, const Poly &value, Lines &lines) {
  if (value.constant())
    return value;
  Poly held = variable(wanted);
  lines.push_back(declaration(text(held), "const " + names_.word("offset") + " " + text(held) +
                                              " = " + text(value)));
  return held;
}

std::string LoopWriter::vectors(const std::string &wanted, const std::vector<Poly> &extents,
                                Lines &lines) {
  std::string name = names_.fresh(wanted);
  lines.push_back(declaration(name, vector_ + " " + at(name, extents)));
  return name;
}

std::string LoopWriter::at(std::string array, const std::vector<Poly> &subscripts) const {
  for (const Poly &subscript : subscripts)
    array += "[" + text(subscript) + "]";
  return array;
}

std::string LoopWriter::vectorAt(const Access &first, const std::string &qualifiers) {
  const Text address{"&" + scalars_.print(first), Text::Unary};
  return "*" + names_.reinterpret(qualifiers + vector_ + " *", address).text;
}

Line LoopWriter::transpose(const Place &to, const Place &from) {
  const Vocabulary::Scope scope(names_);
  const Poly lane = variable("lane");
  const std::vector<std::string> arguments = {vector_, text(lane), to(lane), from(lane)};
  return statement(width_.transpose() + "(" + joined(arguments, ", ") + ")");
}

Lines LoopWriter::assign(const std::string &to, const std::string &value, const std::string &op) {
  return {statement(to + " " + op + " " + value)};
}

Lines LoopWriter::commented(const std::string &text, Lines lines) {
  lines.insert(lines.begin(), comment(text));
  return lines;
}

} // namespace renest
