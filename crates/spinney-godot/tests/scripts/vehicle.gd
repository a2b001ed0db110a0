class_name VehicleComponent
extends Node3D

@export var hit_points := 0
@export var drivable := false
@export var center_of_mass := Vector3.ZERO
@export var fuel := 0.5
