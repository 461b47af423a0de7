(* lyapunov N: N domains take the next parameter of a sweep from one atomic counter. *)
let next_item = Atomic.make 0

let exponent rate =
  let x = ref 0.4 and sum = ref 0. in
  for _ = 1 to 5000 do
    x := rate *. !x *. (1. -. !x);
    sum := !sum +. log (abs_float (rate *. (1. -. (2. *. !x))))
  done;
  !sum /. 5000.

let sweep () : unit =
  while true do
    let item = Atomic.fetch_and_add next_item 1 in
    ignore (Sys.opaque_identity (exponent (3.5 +. (float (item mod 5000) /. 1e4))));
    if item mod 1000 = 0 then (print_string "1\n"; flush stdout)
  done

let () =
  let others = List.init (int_of_string Sys.argv.(1) - 1) (fun _ -> Domain.spawn sweep) in
  sweep ();
  List.iter Domain.join others
