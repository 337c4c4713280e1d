#pragma once

#include <string>

#include "classic/dlp_errors.h"
#include "wavegemm/wavegemm.h"

namespace wavegemm::aocl {

/// What is wrong with a call, in AOCL-DLP's terms.
struct Fault {
    dlp_clsc_err_t code;
    std::string message;
};

/// An operand is in memory that the call cannot use. It is found before any product is enqueued.
struct Misplaced : Fault {};

/// The fault behind a status that the native API has just returned to this thread.
inline Fault native_fault(wavegemm_status status) {
    const auto code = [status] {
        switch (status) {
            case WAVEGEMM_ERROR_NULL_POINTER: return DLP_CLSC_NULL_POINTER;
            case WAVEGEMM_ERROR_ORDER: return DLP_CLSC_INVALID_ORDER;
            case WAVEGEMM_ERROR_TRANSPOSE: return DLP_CLSC_INVALID_TRANSPOSE;
            case WAVEGEMM_ERROR_FORMAT: return DLP_CLSC_INVALID_MEMORY_TAG;
            case WAVEGEMM_ERROR_SIZE: return DLP_CLSC_INVALID_MATRIX_DIMENSION;
            case WAVEGEMM_ERROR_LEADING_DIMENSION: return DLP_CLSC_INVALID_LEADING_DIMENSION;
            case WAVEGEMM_ERROR_COUNT: return DLP_CLSC_INVALID_GROUP_DIMENSION;
            case WAVEGEMM_ERROR_OPERAND: return DLP_CLSC_NOT_SUPPORTED;
            default: return DLP_CLSC_FAILURE;
        }
    };
    return {code(), wavegemm_last_error()};
}

}  // namespace wavegemm::aocl
