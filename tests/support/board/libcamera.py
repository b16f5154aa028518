class ColorSpace:
    @staticmethod
    def Sycc():
        return "full range"
