! ocean text|binary DAYS: OpenMP threads mix a tracer, and one thread writes it out after each day.
module fields
  implicit none
  integer, parameter :: side = 2000
contains
  subroutine mix(from, to)
    real(8), intent(in) :: from(side, side)
    real(8), intent(inout) :: to(side, side)
    integer :: i, j
    !$omp parallel do private(i)
    do j = 2, side - 1
      do i = 2, side - 1
        to(i, j) = from(i, j) + 0.1d0 * tanh(from(i - 1, j) + from(i + 1, j) &
                                             + from(i, j - 1) + from(i, j + 1) - 4 * from(i, j))
      end do
    end do
  end subroutine

  subroutine write_snapshot(tracer, as_text)
    real(8), intent(in) :: tracer(side, side)
    logical, intent(in) :: as_text
    integer :: i, j, file
    if (as_text) then
      open (newunit=file, file='snapshot.txt', status='replace')
      do j = 1, side
        do i = 1, side
          write (file, '(2i5, es16.8)') i, j, tracer(i, j)
        end do
      end do
    else
      open (newunit=file, file='snapshot.bin', status='replace', access='stream')
      write (file) tracer
    end if
    close (file)
  end subroutine
end module

program ocean
  use fields
  implicit none
  real(8), allocatable :: tracer(:, :), next(:, :)
  character(8) :: mode, word
  integer :: day, days, step
  call get_command_argument(1, mode)
  call get_command_argument(2, word)
  read (word, *) days
  allocate (tracer(side, side))
  call random_number(tracer)
  next = tracer
  do day = 1, days
    do step = 1, 50
      call mix(tracer, next)
      call mix(next, tracer)
    end do
    call write_snapshot(tracer, mode == 'text')
    print '(i0)', 1
  end do
end program
