# @package _global_
# Any letter on the die lets the player open or close any door.
door_choice: free
