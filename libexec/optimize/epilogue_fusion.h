#pragma once

#include "libexec/optimize/schedule.h"

namespace pirogue {

// Whether the op's kernel has an epilogue.
bool takes_epilogue(core::Value op);

// Takes in the elementwise ops after such an op, one at a time, for as long as they fit a FusedEpilogue.
class EpilogueBuilder {
 public:
  explicit EpilogueBuilder(core::Value op);

  // `user` must be the only user of what has been taken in so far. False, with nothing changed, if it does not fit.
  bool absorb(core::Value user);

  const FusedEpilogue& epilogue() const { return epilogue_; }

 private:
  enum class Stage : uint8_t { kAffine, kResidual, kActivation, kClosed };

  bool absorb_affine(Fn fn, core::Value constant);
  bool absorb_residual(core::Value residual);
  bool absorb_activation(core::Value user);
  bool is_per_column(core::Value value) const;

  core::Value last_;
  bool has_weights_;
  Stage stage_ = Stage::kAffine;
  FusedEpilogue epilogue_;
};

}  // namespace pirogue
