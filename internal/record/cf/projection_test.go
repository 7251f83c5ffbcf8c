package cf

import (
	"math"
	"testing"
)

func onMap(name, parameters string, xs, ys []float64) *Box {
	return newFile("").with("int32 crs", "grid_mapping_name="+name+"|"+parameters, 0).
		with("float64 x x", "standard_name=projection_x_coordinate|units=m", xs...).
		with("float64 y y", "standard_name=projection_y_coordinate|units=m", ys...).extent().Box
}

// The expected places are those that PROJ gives.
func TestProjections(t *testing.T) {
	const wgs84 = "semi_major_axis=6378137|inverse_flattening=298.257223563"
	for _, c := range []struct {
		name, parameters string
		x, y, lat, lon   float64
	}{
		{"lambert_conformal_conic", "standard_parallel=25|latitude_of_projection_origin=25|longitude_of_central_meridian=265|earth_radius=6371229", -4226000, 3000000, 44.3277, -146.1557},
		{"lambert_conformal_conic", "standard_parallel=-25,-60|latitude_of_projection_origin=-42.5|longitude_of_central_meridian=140|false_easting=1000000|" + wgs84, 3000000, -2000000, -57.2417, 174.6253},
		{"albers_conical_equal_area", "standard_parallel=29.5,45.5|latitude_of_projection_origin=23|longitude_of_central_meridian=-96|" + wgs84, -2000000, 3000000, 47.4471, -122.7050},
		{"polar_stereographic", "standard_parallel=70|latitude_of_projection_origin=90|straight_vertical_longitude_from_pole=-45|" + wgs84, -3850000, 5850000, 30.9795, 168.3497},
		{"polar_stereographic", "standard_parallel=-71|latitude_of_projection_origin=-90|straight_vertical_longitude_from_pole=0|" + wgs84, 1000000, -2000000, -69.6287, 153.4349},
		{"polar_stereographic", "scale_factor_at_projection_origin=0.933|latitude_of_projection_origin=90|straight_vertical_longitude_from_pole=255|earth_radius=6371229", 1000000, -4000000, 51.7460, -90.9638},
		{"stereographic", "scale_factor_at_projection_origin=0.99|latitude_of_projection_origin=52|longitude_of_projection_origin=5|" + wgs84, 1000000, -2000000, 33.3919, 15.5971},
		{"lambert_azimuthal_equal_area", "latitude_of_projection_origin=52|longitude_of_projection_origin=10|false_easting=4321000|false_northing=3210000|" + wgs84, 2000000, 5000000, 60.8380, -36.4524},
		{"lambert_azimuthal_equal_area", "latitude_of_projection_origin=-90|longitude_of_projection_origin=0|" + wgs84, 2000000, 5000000, -40.1248, 21.8014},
		{"mercator", "standard_parallel=20|longitude_of_projection_origin=200|" + wgs84, 1000000, 3000000, 27.6995, -150.4441},
		{"transverse_mercator", "scale_factor_at_central_meridian=0.9996012717|latitude_of_projection_origin=49|longitude_of_central_meridian=-2|false_easting=400000|false_northing=-100000|semi_major_axis=6377563.396|semi_minor_axis=6356256.909", -200000, 1200000, 60.2382, -12.8694},
		{"geostationary", "perspective_point_height=35786023|sweep_angle_axis=x|latitude_of_projection_origin=0|longitude_of_projection_origin=-75|" + wgs84, -3000000, 3500000, 36.1528, -113.6466},
		{"geostationary", "perspective_point_height=35785831|sweep_angle_axis=y|latitude_of_projection_origin=0|longitude_of_projection_origin=0|" + wgs84, 3000000, -3500000, -36.3003, 38.5135},
	} {
		if got := onMap(c.name, c.parameters, []float64{c.x}, []float64{c.y}); got == nil || math.Hypot(got.North-c.lat, got.East-c.lon) > 2e-4 {
			t.Errorf("%s %s: got %v, want %v, %v", c.name, c.parameters, got, c.lat, c.lon)
		}
	}
}

func TestGridAroundAPole(t *testing.T) {
	const parameters = "standard_parallel=70|latitude_of_projection_origin=90"
	xs := steps(-3e6, 1e4, 600)
	if got := onMap("polar_stereographic", parameters+"|straight_vertical_longitude_from_pole=-45", xs, xs); got.West != -180 || got.East != 180 || got.North < 89.8 {
		t.Errorf("got %v", got)
	}
	if got := onMap("polar_stereographic", parameters, xs, xs); got != nil {
		t.Errorf("without a meridian, got %v", got)
	}
}
