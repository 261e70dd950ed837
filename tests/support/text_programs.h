// Programs written in the text form.
#pragma once

#include "libconvert/model/write.h"
#include "tests/support/programs.h"

namespace pirogue::test {

// `ops` are the lines after the heading.
Model text_model(const std::string& ops, std::string_view semantics = "3.0");

TestProgram text_program(const std::string& ops, NamedTensors feeds = {});

// The model as it reads back from a file of that suffix, written for that target.
Model translated(Model model, const std::string& suffix, std::string_view target = "");

// The outputs, having checked that they are the same every way, and after a translation to each format.
std::vector<Tensor> run_text(const std::string& ops, const NamedTensors& feeds = {},
                             std::string_view semantics = "3.0");

}  // namespace pirogue::test
