! The part of ISO_FORTRAN_ENV that is the same under both hosts.
module iso_fortran_env
  integer, parameter :: int8 = 1, int16 = 2, int32 = 4, int64 = 8
  integer, parameter :: real32 = 4, real64 = 8, real128 = 16
  integer, parameter :: logical8 = 1, logical16 = 2, logical32 = 4, logical64 = 8
  integer, parameter :: input_unit = 5, output_unit = 6, error_unit = 0
  integer, parameter :: iostat_end = -1, iostat_eor = -2
  integer, parameter :: character_storage_size = 8, file_storage_size = 8
  integer, parameter :: numeric_storage_size = storage_size(0)
  ! The rest is declared so that a use of it is "not supported" and not "unknown".
  intrinsic :: atomic_int_kind, atomic_logical_kind, character_kinds, compiler_options, compiler_version
  intrinsic :: current_team, event_type, initial_team, integer_kinds, iostat_inquire_internal_unit, lock_type
  intrinsic :: logical_kinds, notify_type, parent_team, real16, real_kinds, stat_failed_image, stat_locked
  intrinsic :: stat_locked_other_image, stat_stopped_image, stat_unlocked, stat_unlocked_failed_image, team_type
end module
