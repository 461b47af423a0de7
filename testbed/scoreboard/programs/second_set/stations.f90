! stations: OpenMP threads parse the lines of weather records with internal reads.
program stations
  implicit none
  character(24) :: records(20000)
  integer :: i, station, tenths
  real(8) :: total
  do i = 1, size(records)
    write (records(i), '(i8, i8)') i, mod(7 * i, 400)
  end do
  !$omp parallel private(i, station, tenths, total)
  do
    total = 0
    do i = 1, size(records)
      read (records(i)(1:8), '(i8)') station
      read (records(i)(9:16), '(i8)') tenths
      if (station > 0) total = total + tenths / 10d0
    end do
    print '(i0)', merge(1, 0, total > 0)
    flush (6)
  end do
  !$omp end parallel
end program
